/** Decides which partition a key belongs to. */
export abstract class Partitioner {
  abstract readonly numPartitions: number;
  abstract getPartition(key: unknown): number;

  equals(other: unknown): boolean {
    return this === other;
  }
}
