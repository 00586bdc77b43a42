/** What one task did. The parts of the engine add to it as they work; the driver gets it with the result. */
export class TaskMetrics {
  recordsRead = 0;
  bytesRead = 0;
  recordsWritten = 0;
  bytesWritten = 0;
  shuffleRecordsRead = 0;
  shuffleBytesRead = 0;
  shuffleRecordsWritten = 0;
  shuffleBytesWritten = 0;
  spilledBytes = 0;
}
