import { withScope } from '../rdd/call-site.ts';
import { RDD } from '../rdd/rdd.ts';
import { Actions } from './actions.ts';
import { Aggregations } from './aggregations.ts';
import { CheckpointDirectory, Checkpoints } from './checkpoints.ts';
import { Combinations } from './combinations.ts';
import { Description } from './description.ts';
import { DistinctCounts } from './distinct-counts.ts';
import { DoubleRDDFunctions } from './double-rdd-functions.ts';
import { Explaining, SplitExplaining } from './explaining.ts';
import { Folds } from './folds.ts';
import { InputFunctions } from './input.ts';
import { InputSplits } from './input-splits.ts';
import { Joins } from './joins.ts';
import { OrderedRDDFunctions } from './ordered-rdd-functions.ts';
import { PairRDDFunctions } from './pair-rdd-functions.ts';
import { Persistence } from './persistence.ts';
import { Pipe } from './pipe.ts';
import { Repartitioning } from './repartitioning.ts';
import { JobFunctions } from './run-job.ts';
import { Sampling } from './sampling.ts';
import { Saving } from './saving.ts';
import { SetOperations } from './set-operations.ts';
import { SharedVariableFunctions } from './shared-variables.ts';
import { Show } from './show.ts';
import { SourceFunctions } from './sources.ts';
import { SparkContext } from './spark-context.ts';
import { Tracing } from './tracing.ts';
import { Transformations } from './transformations.ts';
import { Why } from './why.ts';

// The fluent methods live in groups, like Spark's PairRDDFunctions, so that `RDD` itself stays short. This file
// puts every group on its class: once for the type checker, and once for the running program.

declare module '../rdd/rdd.ts' {
  interface RDD<T> extends Actions {}
  interface RDD<T> extends Aggregations {}
  interface RDD<T> extends Joins {}
  interface RDD<T> extends OrderedRDDFunctions {}
  interface RDD<T> extends PairRDDFunctions {}
  interface RDD<T> extends Repartitioning {}
  interface RDD<T> extends SetOperations {}
  interface RDD<T> extends Saving {}
  interface RDD<T> extends Checkpoints {}
  interface RDD<T> extends Combinations {}
  interface RDD<T> extends DoubleRDDFunctions {}
  interface RDD<T> extends Sampling {}
  interface RDD<T> extends DistinctCounts {}
  interface RDD<T> extends Description {}
  interface RDD<T> extends Explaining {}
  interface RDD<T> extends Folds {}
  interface RDD<T> extends InputSplits {}
  interface RDD<T> extends Persistence {}
  interface RDD<T> extends Pipe {}
  interface RDD<T> extends Show {}
  interface RDD<T> extends Tracing {}
  interface RDD<T> extends Transformations {}
  interface RDD<T> extends Why {}
  interface RDD<T> {
    /** The context that made this RDD. */
    readonly context: SparkContext;
    readonly sparkContext: SparkContext;
  }
}

declare module './spark-context.ts' {
  interface SparkContext extends InputFunctions {}
  interface SparkContext extends CheckpointDirectory {}
  interface SparkContext extends JobFunctions {}
  interface SparkContext extends SharedVariableFunctions {}
  interface SparkContext extends SourceFunctions {}
  interface SparkContext extends SplitExplaining {}
}

install(RDD, Actions);
install(RDD, Aggregations);
install(RDD, Joins);
install(RDD, OrderedRDDFunctions);
install(RDD, PairRDDFunctions);
install(RDD, Repartitioning);
install(RDD, SetOperations);
install(RDD, Saving);
install(RDD, Checkpoints);
install(RDD, Combinations);
install(RDD, DoubleRDDFunctions);
install(RDD, Sampling);
install(RDD, DistinctCounts);
install(RDD, Description);
install(RDD, Explaining);
install(RDD, Folds);
install(RDD, InputSplits);
install(RDD, Persistence);
install(RDD, Pipe);
install(RDD, Show);
install(RDD, Tracing);
install(RDD, Transformations);
install(RDD, Why);

install(SparkContext, InputFunctions);
install(SparkContext, CheckpointDirectory);
install(SparkContext, JobFunctions);
install(SparkContext, SharedVariableFunctions);
install(SparkContext, SourceFunctions);
install(SparkContext, SplitExplaining);

for (const name of ['context', 'sparkContext']) {
  Object.defineProperty(RDD.prototype, name, {
    get(this: RDD<unknown>) {
      return this.owner;
    },
  });
}

/** Each method goes through `withScope`, which notes the user's call for the RDDs and jobs that it makes. */
function install(target: { prototype: object }, group: { prototype: object }): void {
  for (const name of Reflect.ownKeys(group.prototype)) {
    if (name === 'constructor') continue;
    const method = Reflect.get(group.prototype, name);
    const value = typeof name === 'string' ? withScope(name, method) : method;
    Object.defineProperty(target.prototype, name, { value, writable: true, configurable: true });
  }
}
