package tsshell;

import java.util.Map;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import scala.collection.Iterator;
import scala.collection.immutable.List;
import scala.reflect.ClassTag;

/**
 * Stands in Spark's lineage for a run of narrow steps that Node computes. Spark sees only what it needs to schedule
 * them: which partitions read which shuffles and caches, and where their files lie.
 */
public abstract class NodeRDD extends RDD {
  private Object[] inputs = new Object[0];
  private final transient Slice[] slices;

  NodeRDD(SparkContext sc, int numPartitions, ClassTag elements) {
    super(sc, Scala.list(new Object[0]), elements);
    slices = new Slice[numPartitions];
    for (int i = 0; i < numPartitions; i++) slices[i] = new Slice(i);
  }

  /** Inputs change between jobs, when an ancestor is persisted or checkpointed. The RDD stays, and so its blocks. */
  void link(Object[] inputs, Object[] hosts) {
    this.inputs = inputs;
    clearDependencies();
    for (int i = 0; i < slices.length; i++) slices[i].hosts = (Object[]) hosts[i];
  }

  /** Adds the shuffles and caches that a task of this RDD may read, by key. */
  void collectInputs(Map found) {
    for (Object each : inputs) {
      Input input = (Input) each;
      boolean isNew = found.put(input.key, input.rdd()) == null;
      if (isNew && input.rdd() instanceof NodeRDD) ((NodeRDD) input.rdd()).collectInputs(found);
    }
  }

  public Partition[] getPartitions() {
    return slices;
  }

  public List getDependencies() {
    return Scala.list(inputs);
  }

  public List getPreferredLocations(Partition split) {
    return Scala.list(((Slice) split).hosts);
  }

  public static class Slice implements Partition {
    private final int index;
    transient Object[] hosts;
    /** Node's own partition, encoded. */
    byte[] encoded;

    Slice(int index) {
      this.index = index;
    }

    public int index() {
      return index;
    }

    public int hashCode() {
      return index;
    }

    public boolean equals(Object other) {
      return this == other;
    }

    // Scala's way to reach Object.equals from the trait. Janino wants it written out.
    public boolean org$apache$spark$Partition$$super$equals(Object other) {
      return this == other;
    }
  }

  /** Any narrow dependency, as a table from each partition to those of the parent. */
  public static class Input extends NarrowDependency {
    final String key;
    private final transient Object[] parents;

    Input(String key, RDD rdd, Object[] parents) {
      super(rdd);
      this.key = key;
      this.parents = parents;
    }

    public List getParents(int partition) {
      return Scala.integers((Object[]) parents[partition]);
    }
  }

  /** The end of a stage. Its elements are (reduce partition, block) pairs, or the blocks of an action's results. */
  public static class Stage extends NodeRDD {
    byte[] plan;
    private boolean isOrderSensitive;

    Stage(SparkContext sc, int numPartitions) {
      super(sc, numPartitions, Scala.ANY);
    }

    void define(byte[] plan, Object[] partitions, boolean isOrderSensitive) {
      this.plan = plan;
      this.isOrderSensitive = isOrderSensitive;
      for (int i = 0; i < partitions.length; i++) ((Slice) getPartitions()[i]).encoded = (byte[]) partitions[i];
    }

    public Iterator compute(Partition split, TaskContext context) {
      return new NodeTask(this, (Slice) split, context).asScala();
    }

    /** Dealing out records that come in no fixed order gives another deal each time, and Spark must not mix two. */
    public scala.Enumeration.Value getOutputDeterministicLevel() {
      scala.Enumeration.Value level = super.getOutputDeterministicLevel();
      if (isOrderSensitive && level.equals(DeterministicLevel.UNORDERED())) return DeterministicLevel.INDETERMINATE();
      return level;
    }
  }

  /** A persisted RDD. Spark keeps its blocks, and on a miss the worker that asked for one computes it. */
  public static class Cached extends NodeRDD {
    Cached(SparkContext sc, int numPartitions) {
      super(sc, numPartitions, Scala.BYTES);
    }

    public Iterator compute(Partition split, TaskContext context) {
      return NodeTask.current().missingBlock().asScala();
    }
  }
}
