package tsshell;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.executor.TempShuffleReadMetrics;
import org.apache.spark.rdd.RDD;
import org.apache.spark.util.TaskCompletionListener;
import scala.Product2;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * One task, as an iterator of what its Node worker emits. While it waits for the next block it serves the worker's
 * requests, on Spark's own task thread, so that a failed fetch reaches Spark as one. See spark-environment.ts.
 */
public class NodeTask extends Scala.Source implements TaskCompletionListener {
  /** Small blocks are handed over together, up to this many bytes. */
  private static final int BATCH_SIZE = 256 * 1024;
  /** The status of a process that was ended by a signal is this plus the signal's number. */
  private static final int SIGNALLED = 128;
  private static final ThreadLocal CURRENT = new ThreadLocal();

  /** Whether any worker of this executor has got far enough to say something. */
  private static volatile boolean hasNode;

  private final NodeRDD.Stage stage;
  private final NodeRDD.Slice slice;
  private final TaskContext context;
  private final DriverChannel driver;
  private final Map inputs = new HashMap();
  /** The inputs being read, by the number that the worker gave each. */
  private final Map readers = new HashMap();
  private Object openingReader;
  private HadoopFiles files;
  private Worker worker;
  private boolean isWorkerIdle;
  /** The worker's metrics, once it has finished. */
  private Object[] counts;

  NodeTask(NodeRDD.Stage stage, NodeRDD.Slice slice, TaskContext context) {
    this.stage = stage;
    this.slice = slice;
    this.context = context;
    driver = new DriverChannel(context);
    stage.collectInputs(inputs);
    CURRENT.set(this);
    context.addTaskCompletionListener((TaskCompletionListener) this);
  }

  static NodeTask current() {
    return (NodeTask) CURRENT.get();
  }

  public void onTaskCompletion(TaskContext ended) {
    CURRENT.remove();
    if (files != null) files.closeAll();
    if (worker != null) worker.release(isWorkerIdle);
    if (counts != null) correctMetrics(context.taskMetrics());
  }

  /** Spark has counted each block of records as one record, and has not seen the files that the worker used. */
  private void correctMetrics(TaskMetrics metrics) {
    metrics.inputMetrics().incRecordsRead(count(0) - metrics.inputMetrics().recordsRead());
    metrics.inputMetrics().incBytesRead(count(1));
    metrics.outputMetrics().setRecordsWritten(count(2));
    metrics.outputMetrics().setBytesWritten(count(3));
    // Spark adds up the metrics of a task's shuffle readers, so the correction counts as one more reader.
    TempShuffleReadMetrics correction = metrics.createTempShuffleReadMetrics();
    metrics.mergeShuffleReadMetrics();
    correction.incRecordsRead(count(4) - metrics.shuffleReadMetrics().recordsRead());
    metrics.mergeShuffleReadMetrics();
    metrics.shuffleWriteMetrics().incRecordsWritten(count(5) - metrics.shuffleWriteMetrics().recordsWritten());
    metrics.incDiskBytesSpilled(count(6));
  }

  private long count(int index) {
    return ((Number) counts[index]).longValue();
  }

  Object pull() throws IOException {
    if (worker == null) start();
    Object[] message = serve();
    if (message[0].equals("emit")) return new Tuple2(Integer.valueOf(Wire.integer(message[1])), message[2]);
    isWorkerIdle = true;
    counts = (Object[]) message[2];
    if (message[1] != null) throw new RuntimeException((String) message[1]);
    return null;
  }

  /** The chunks of the cached partition that is being opened, which Spark does not have. */
  Scala.Source missingBlock() {
    return new MissingBlock(this, openingReader);
  }

  private void start() throws IOException {
    worker = Worker.acquire(context);
    files = new HadoopFiles(DriverChannel.hadoopConf());
    Object job = driver.jobId.equals(worker.jobId) ? null : driver.job();
    worker.jobId = driver.jobId;
    Object[] identity = Wire.list(slice.index(), context.attemptNumber(), context.taskAttemptId());
    String taskSet = context.stageId() + "." + context.stageAttemptNumber();
    send(Wire.list("task", job, stage.plan, slice.encoded, identity, taskSet));
  }

  /** Serves requests until the worker says something that is not one. */
  private Object[] serve() throws IOException {
    while (true) {
      Object[] message = receive();
      String type = (String) message[0];
      if (type.equals("tell")) driver.tell((byte[]) message[1]);
      else if (type.equals("report")) driver.report((byte[]) message[1]);
      else if (type.equals("call")) send(answer((String) message[1], (Object[]) message[2]));
      else return message;
    }
  }

  private Object[] answer(String method, Object[] args) throws IOException {
    try {
      return Wire.list("reply", call(method, args));
    } catch (Refusal refusal) {
      return Wire.list("error", Wire.describe(refusal.getCause()));
    }
  }

  private Object call(String method, Object[] args) throws IOException {
    if (method.equals("ask")) return driver.ask((byte[]) args[0]);
    if (method.equals("read")) return read(args[0]);
    if (method.equals("open")) {
      openingReader = args[0];
      RDD input = (RDD) inputs.get(args[1]);
      readers.put(args[0], input.iterator(new NodeRDD.Slice(Wire.integer(args[2])), context));
      return null;
    }
    if (method.equals("broadcast")) {
      Broadcast broadcast = driver.broadcast(args[0]);
      return broadcast == null ? null : broadcast.value();
    }
    try {
      return files.call(args);
    } catch (Exception error) {
      throw new Refusal(error);
    }
  }

  /** The next blocks of an input. There are none at its end. */
  private Object[] read(Object reader) {
    Iterator source = (Iterator) readers.get(reader);
    List blocks = new ArrayList();
    for (int size = 0; size < BATCH_SIZE && source.hasNext(); ) {
      Object element = source.next();
      byte[] block = (byte[]) (element instanceof Product2 ? ((Product2) element)._2() : element);
      blocks.add(block);
      size += block.length;
    }
    if (blocks.isEmpty()) readers.remove(reader);
    return blocks.toArray();
  }

  private Object[] receive() throws IOException {
    try {
      Object[] message = worker.wire.receive();
      hasNode = true;
      return message;
    } catch (IOException closed) {
      throw workerLost();
    }
  }

  private void send(Object[] message) throws IOException {
    try {
      worker.wire.send(message);
    } catch (IOException closed) {
      throw workerLost();
    }
  }

  private IOException workerLost() throws IOException {
    context.killTaskIfInterrupted();
    int status = worker.awaitExit();
    if (!hasNode && status < SIGNALLED) {
      driver.noNode(worker.lastWords());
      // Spark runs a killed task again, and does not count it among the task's failures.
      throw new TaskKilledException("This executor cannot start Node.");
    }
    driver.workerLost(status, worker.lastWords());
    return new IOException("The Node worker ended with status " + status + ". " + worker.lastWords());
  }

  /** A failure that the worker deals with. Any other ends the task, and the worker with it. */
  public static class Refusal extends RuntimeException {
    Refusal(Throwable cause) {
      super(cause);
    }
  }

  public static class MissingBlock extends Scala.Source {
    private final NodeTask task;
    private final Object reader;

    MissingBlock(NodeTask task, Object reader) {
      this.task = task;
      this.reader = reader;
    }

    Object pull() throws IOException {
      return task.computeChunk(reader);
    }
  }

  Object computeChunk(Object reader) throws IOException {
    send(Wire.list("compute", reader));
    Object[] message = serve();
    // Thrown through Spark's block manager, so that it keeps nothing of the block.
    if (message[0].equals("threw")) throw new Refusal(new IOException("A cached partition could not be computed."));
    return message[1];
  }
}
