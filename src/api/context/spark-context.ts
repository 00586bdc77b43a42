import { NOTE_TAKER } from '../../advice/job-notes.ts';
import { backendFor, isInline } from '../../backends/master.ts';
import { loadLibrary, packageFile } from '../../base/installation.ts';
import { exitWithFailure, onExit, requireSupportedSystem } from '../../base/machine.ts';
import { STDERR, writeFully } from '../../base/output.ts';
import { ScratchDirectory } from '../../base/scratch.ts';
import { Closure } from '../../closure/closure.ts';
import { noteProgramFiles } from '../../closure/program-files.ts';
import type { PlanRewrite } from '../../core/plan/stage-plan.ts';
import { currentCallSite } from '../../core/rdd/call-site.ts';
import type { Dependency } from '../../core/rdd/dependency.ts';
import type { RDDOwner } from '../../core/rdd/rdd.ts';
import type { Backend } from '../../core/scheduler/backend.ts';
import { UnifiedMemory } from '../../core/storage/unified-memory.ts';
import { badArgument, requirePartitionCount } from '../../core/support/arguments.ts';
import { Configuration, type Settings } from '../../core/support/configuration.ts';
import { UserError } from '../../core/support/errors.ts';
import { LOG_LEVELS, type LogLevel, log } from '../../core/support/log.ts';
import { requireComparator } from '../../core/support/order.ts';
import { refusesToTravel, travelsByName } from '../../core/support/registry.ts';
import { redact } from '../../core/support/secrets.ts';
import { printableLines } from '../../core/support/text.ts';
import type { Comparator } from '../../core/support/types.ts';
import { TaskContext } from '../../core/task/task-context.ts';
import { Cleaner } from '../../driver/cleaner.ts';
import { DriverJobs } from '../../driver/driver-jobs.ts';
import type { JobHistory } from '../../driver/job-history.ts';
import { SharedVariables } from '../../driver/shared-variables.ts';
import { startEventLog } from '../../event-log/log-writer.ts';
import { ProgressBar } from '../../explain/progress-bar.ts';
import { errors } from '../../i18n/messages/errors.ts';
import type { WebUI } from '../../ui/web-ui.ts';
import { startLivePage } from '../inspection/live-page.ts';
import { CheckpointState } from '../persistence/checkpoint-state.ts';
import { Faults } from './faults.ts';
import { PLAN_REWRITES, SHUFFLE_PRUNING } from './plan-rewrites.ts';
import { checkSettings, hadoopSettings } from './settings.ts';
import { warnOfUnknownSettings } from './unknown-settings.ts';

export interface SparkContextOptions {
  /** Where jobs run: `local[*]` (the default) is an executor process per core. */
  master?: string;
  /** Settings under Spark's keys. Those that start with `spark.hadoop.` go to `hadoopConfiguration`. */
  conf?: Settings;
}

/** An array's method of such a name passes the index too. */
const LIKE_ARRAY_METHODS = /^(map|flatMap|filter|foreach|keyBy|mapValues)$/;

const running = new Set<SparkContext>();
let cancelStopAtExit: (() => void) | undefined;

function stopAll(): void {
  for (const sc of running) {
    try {
      sc.stop();
    } catch (error) {
      const { message, hint = '' } = error as UserError;
      writeFully(STDERR, `${printableLines(`Error: ${message}\n${hint}`)}\n`);
      exitWithFailure();
    }
  }
}

/**
 * The entry point. It makes RDDs from files and collections, and runs their jobs. This class holds the state; the
 * methods are in groups beside it, which `install.ts` adds.
 */
export class SparkContext implements RDDOwner {
  readonly master: string;
  /** When it was made, in milliseconds since 1970. */
  readonly startTime = Date.now();
  /** Failures on request: kill an executor, drop a block, lose a map output, or fail a task. */
  readonly faults: Faults = new Faults(this);
  /** @internal */
  readonly conf: Configuration;
  /** @internal */
  readonly scratch: ScratchDirectory;
  /** @internal */
  readonly backend: Backend;
  /** @internal */
  readonly variables = new SharedVariables();
  /** @internal */
  readonly jobs: DriverJobs;
  /** @internal */
  readonly history: JobHistory;
  /** @internal */
  readonly checkpoints = new CheckpointState();
  /** @internal */
  readonly planRewrites: readonly PlanRewrite[] = PLAN_REWRITES;
  /** @internal */
  readonly cleaner = new Cleaner();
  /** @internal Whether Ctrl-C makes the action throw, as in the shell, or goes on to end the process. */
  throwsOnInterrupt = false;
  /** @internal The live page, once it is asked for. */
  ui: WebUI | undefined;
  private hadoopConf: Configuration | undefined;
  private knownApplicationId: string | undefined;
  /** Set while it stops, if work that outlived its task has failed or is lost. */
  private lostWork: Error | undefined;
  private lastRddId = -1;
  private lastShuffleId = -1;

  constructor({ master, conf }: SparkContextOptions = {}) {
    if (TaskContext.get()) {
      throw new UserError('CONTEXT_IN_TASK', 'A task cannot make a SparkContext.', { hint: 'Make it on the driver.' });
    }
    requireSupportedSystem();
    noteProgramFiles();
    this.conf = checkSettings(new Configuration(conf));
    this.master = master ?? this.conf.get('spark.master', 'local[*]');
    this.conf.set('spark.master', this.master);
    this.scratch = new ScratchDirectory(this.conf.get('spark.local.dir')?.split(',')[0]);
    this.jobs = new DriverJobs(
      this.variables,
      driver =>
        backendFor(this.master, this.conf, this.scratch, driver, error => {
          this.lostWork = error;
        }),
      SHUFFLE_PRUNING,
    );
    this.backend = this.jobs.backend;
    this.history = this.jobs.history;
    this.jobs.bus.add(NOTE_TAKER);
    if (!('application' in this.backend)) {
      this.history.engine = { name: 'tsshell', cores: isInline(this.conf) ? 1 : this.backend.defaultParallelism };
      this.history.executorMemoryShare = new UnifiedMemory(this.conf).limit;
    }
    if (this.conf.getBoolean('spark.ui.showConsoleProgress', !isInline(this.conf)))
      this.jobs.bus.add(new ProgressBar(this.jobs));
    if (!('application' in this.backend)) this.hadoopConf = hadoopSettings(this.conf);
    const level = this.conf.get('spark.log.level');
    if (level) this.setLogLevel(level as LogLevel);
    warnOfUnknownSettings(this.conf, 'application' in this.backend);
    if (running.size === 0) cancelStopAtExit = onExit(stopAll);
    running.add(this);
    try {
      // On the Spark back end, Spark writes the log itself.
      if (this.conf.getBoolean('spark.eventLog.enabled', false) && !('application' in this.backend)) {
        this.jobs.bus.add(startEventLog(this));
      }
      if (this.conf.getBoolean('spark.ui.enabled', false)) startLivePage(this);
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  /**
   * Returns the newest running context, or creates one with these options.
   *
   * @example
   * SparkContext.getOrCreate() === sc // true
   */
  static getOrCreate(options?: SparkContextOptions): SparkContext {
    return [...running].at(-1) ?? new SparkContext(options);
  }

  /** Settings for reading and writing files. An RDD keeps those in force when it was made. */
  get hadoopConfiguration(): Configuration {
    this.hadoopConf ??= hadoopSettings(this.conf, this.awaitSpark()?.hadoopSettings);
    return this.hadoopConf;
  }

  /** Spark's version on the Spark back end, and otherwise tsshell's. */
  get version(): string {
    return (this.awaitSpark() ?? loadLibrary<{ version: string }>(packageFile('package.json'))).version;
  }

  /** Such as `local-1700000000000`. On the Spark back end, it is the id that Spark gave. */
  get applicationId(): string {
    this.knownApplicationId ??= this.awaitSpark()?.id ?? `local-${this.startTime}`;
    return this.knownApplicationId;
  }

  get appName(): string {
    return this.conf.get('spark.app.name', 'tsshell');
  }

  /** How many partitions `parallelize` and `range` make by default: one per core. */
  get defaultParallelism(): number {
    return requirePartitionCount(this.conf.getNumber('spark.default.parallelism', this.backend.defaultParallelism));
  }

  /** The default `minPartitions` of `textFile`. It is never more than 2, however many cores there are. */
  get defaultMinPartitions(): number {
    return Math.min(this.defaultParallelism, 2);
  }

  /**
   * The address of the live page, with its secret, if `--ui`, `.ui` or `spark.ui.enabled` has turned it on. On the
   * Spark back end it is that of Spark's web UI.
   */
  get uiWebUrl(): string | undefined {
    return this.isStopped ? undefined : (this.ui?.url ?? this.backend.uiWebUrl);
  }

  get isStopped(): boolean {
    return !running.has(this);
  }

  /**
   * A copy of the settings, which are fixed when the context is created. On Spark it includes spark-defaults.conf.
   *
   * @example
   * sc.getConf().get('spark.master') === sc.master // true
   */
  getConf(): Configuration {
    this.awaitSpark();
    return new Configuration(this.conf.getAll());
  }

  /**
   * Sets how much is logged to stderr. `INFO` shows jobs, stages, tasks and input splits. The default is `WARN`.
   *
   * @example
   * sc.setLogLevel('WARN');
   */
  setLogLevel(level: LogLevel | Lowercase<LogLevel>): void {
    const known = LOG_LEVELS.find(name => name === String(level).toUpperCase());
    if (!known) throw badArgument('The log level', `one of ${LOG_LEVELS.join(', ')}`, level);
    log.level = known;
  }

  /**
   * Stops the executors, cancels running jobs and removes the scratch files. This also happens when the process exits,
   * and at the end of a block with `using sc = new SparkContext()`. An idle context never keeps Node alive.
   * Work that tasks have left running is finished first, and this throws if that work fails or does not end.
   *
   * @example
   * const other = new SparkContext({ master: 'local' });
   * other.stop();
   * other.isStopped // true
   */
  stop(): void {
    if (!running.delete(this)) return;
    if (running.size === 0) cancelStopAtExit?.();
    this.jobs.stop();
    this.ui?.stop();
    this.scratch.remove();
    if (this.lostWork) throw this.lostWork;
  }

  /** Stops it at the end of the block that has `using sc = new SparkContext()`. */
  [Symbol.dispose](): void {
    this.stop();
  }

  /**
   * Names the master, without its secrets.
   *
   * @example
   * sc.toString().startsWith('SparkContext(master = ') // true
   */
  toString(): string {
    return `SparkContext(master = ${redact(this.master)}${this.isStopped ? ', stopped' : ''})`;
  }

  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }

  /** @internal Starts executors ahead of the first job. */
  warmUp(): void {
    this.assertNotStopped();
    this.backend.warmUp();
  }

  /** @internal On the Spark back end, `conf` is complete only after this. */
  awaitSpark(): Backend['application'] {
    return this.isStopped ? undefined : this.backend.application;
  }

  /** @internal */
  assertNotStopped(): void {
    if (!this.isStopped) return;
    throw new UserError('CONTEXT_STOPPED', 'This SparkContext was stopped, so it takes no more work.', {
      hint: 'Make another with new SparkContext(), and make its RDDs again.',
    });
  }

  /** @internal Makes a function fit to travel: takes a copy, now, of just the outer variables that it uses. */
  clean<F extends (...args: never[]) => unknown>(f: F): Closure<F> {
    const { method } = currentCallSite();
    if (typeof f !== 'function') throw badArgument(`The argument of ${method}()`, 'a function', f);
    // A function with a name may have an optional parameter, as `parseInt` has.
    if (f.length > 1 && !f.name && LIKE_ARRAY_METHODS.test(method))
      log.warn('ClosureCleaner', errors.secondParameter(method));
    return Closure.capture(f, method);
  }

  /** @internal Checks and cleans the user's order. Without one, the natural order applies. */
  cleanComparator<T>(compare: Comparator<T> | undefined): Closure<Comparator<T>> | undefined {
    return compare && this.clean(requireComparator(compare));
  }

  /** @internal A snapshot of a value, of which each task gets a copy that it may change, such as a fold's zero. */
  snapshot<T>(value: T): Closure<T> {
    return Closure.capture(value, currentCallSite().method);
  }

  /** @internal */
  newRddId(): number {
    this.assertNotStopped();
    return ++this.lastRddId;
  }

  /** @internal */
  registerShuffle(dependency: Dependency): number {
    const shuffleId = ++this.lastShuffleId;
    this.cleaner.track(dependency, this.backend.removeShuffle.bind(this.backend, shuffleId));
    return shuffleId;
  }

  /** @internal */
  [refusesToTravel](path: string, op: string): UserError {
    return new UserError('CONTEXT_IN_CLOSURE', errors.contextInClosure(op, path), {
      hint: errors.readItFirst,
    });
  }
}

travelsByName('SparkContext', SparkContext);
