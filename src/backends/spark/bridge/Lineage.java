package tsshell;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.ContextCleaner;
import org.apache.spark.HashPartitioner;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.storage.BlockStatus;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.storage.StorageStatus;
import scala.Tuple2;
import scala.collection.Iterator;

/** The RDDs that Spark knows of, under Node's keys for them. They last from job to job. See spark-lineage.ts. */
public class Lineage {
  private final SparkContext sc;
  private final Map nodes = new HashMap();
  /** For the key of a map stage, the RDD that reads its shuffle. */
  private final Map shuffles = new HashMap();

  Lineage(SparkContext sc) {
    this.sc = sc;
  }

  /** Takes a node as spark-lineage.ts writes it: what all have in common, then what its kind needs. */
  void define(String kind, Object[] common, Object[] details) {
    Object key = common[0];
    Object[] hosts = (Object[]) common[4];
    sc.setCallSite((String) common[2]);
    NodeRDD node = (NodeRDD) nodes.get(key);
    if (node == null && kind.equals("cache")) node = new NodeRDD.Cached(sc, hosts.length);
    if (node == null) node = new NodeRDD.Stage(sc, hosts.length);
    nodes.put(key, node);
    node.setName((String) common[1]);
    node.link(inputs((Object[]) common[3]), hosts);

    if (kind.equals("cache")) {
      node.persist(level(details));
      return;
    }
    ((NodeRDD.Stage) node).define((byte[]) details[0], (Object[]) details[1], Boolean.TRUE.equals(details[3]));
    if (details[2] != null && !shuffles.containsKey(key)) {
      // A key is the number of a reduce partition, and an Integer is its own hash.
      HashPartitioner byNumber = new HashPartitioner(Wire.integer(details[2]));
      sc.setCallSite((String) details[4]);
      RDD shuffled = new ShuffledRDD(node, byNumber, Scala.INT, Scala.BYTES, Scala.BYTES);
      shuffled.dependencies();
      shuffles.put(key, shuffled);
    }
  }

  RDD get(Object key) {
    return (RDD) nodes.get(key);
  }

  Object[] keys() {
    return nodes.keySet().toArray();
  }

  /** Spark's id for the shuffle of a map stage, or -1 for another node. */
  int shuffleIdOf(Object key) {
    return shuffles.containsKey(key) ? shuffleId((RDD) shuffles.get(key)) : -1;
  }

  void remove(Object key) {
    RDD node = (RDD) nodes.remove(key);
    if (node instanceof NodeRDD.Cached) node.unpersist(false);
    RDD shuffled = (RDD) shuffles.remove(key);
    if (shuffled == null || sc.cleaner().isEmpty()) return;
    ((ContextCleaner) sc.cleaner().get()).doCleanupShuffle(shuffleId(shuffled), true);
  }

  /** How many tasks of a map stage have their output in place. */
  int mapOutputs(Object key) {
    RDD shuffled = (RDD) shuffles.get(key);
    if (shuffled == null) return 0;
    return ((MapOutputTrackerMaster) sc.env().mapOutputTracker()).getNumAvailableOutputs(shuffleId(shuffled));
  }

  /** Partition, executor, bytes in memory and bytes on disk of each copy of a cached block. */
  Object[] blocks(Object key) {
    List found = new ArrayList();
    if (get(key) == null) return found.toArray();
    for (StorageStatus executor : sc.env().blockManager().master().getStorageStatus()) {
      for (Iterator blocks = executor.rddBlocks().iterator(); blocks.hasNext(); ) {
        Tuple2 entry = (Tuple2) blocks.next();
        RDDBlockId id = (RDDBlockId) entry._1();
        BlockStatus status = (BlockStatus) entry._2();
        if (id.rddId() != get(key).id()) continue;
        found.add(Wire.list(id.splitIndex(), executor.blockManagerId().executorId(), status.memSize(), status.diskSize()));
      }
    }
    return found.toArray();
  }

  private Object[] inputs(Object[] described) {
    Object[] inputs = new Object[described.length];
    for (int i = 0; i < inputs.length; i++) {
      Object[] input = (Object[]) described[i];
      RDD rdd = shuffles.containsKey(input[0]) ? (RDD) shuffles.get(input[0]) : get(input[0]);
      inputs[i] = new NodeRDD.Input((String) input[0], rdd, (Object[]) input[1]);
    }
    return inputs;
  }

  private static int shuffleId(RDD shuffled) {
    return ((ShuffleDependency) shuffled.dependencies().iterator().next()).shuffleId();
  }

  private static StorageLevel level(Object[] flags) {
    Boolean yes = Boolean.TRUE;
    return StorageLevel.apply(
        yes.equals(flags[0]), yes.equals(flags[1]), yes.equals(flags[2]), yes.equals(flags[3]), Wire.integer(flags[4]));
  }
}
