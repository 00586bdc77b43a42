import { currentDefinitions } from '../../closure/definitions.ts';
import type { SharedVariables } from '../../scheduler/shared-variables.ts';
import { encode } from '../../serializer/encoder.ts';
import type { Jvm } from './jvm.ts';
import type { JobSurroundings } from './protocol.ts';

/** Hands Spark what every executor needs once: broadcast variables, and the program's definitions. */
export class SparkBroadcasts {
  private readonly keys = new Map<number, number>();
  private definitions: { version: number; key: number } | undefined;
  private lastKey = 0;

  constructor(private readonly jvm: Jvm) {}

  /** Sends what is new since the last job. */
  publish({ broadcasts }: SharedVariables): Pick<JobSurroundings, 'broadcasts' | 'definitions'> {
    for (const [id, value] of broadcasts) if (!this.keys.has(id)) this.keys.set(id, this.send(value));
    const current = currentDefinitions();
    const known = this.definitions;
    if (known?.version === current.version) return { broadcasts: this.keys, definitions: known.key };
    this.definitions = { version: current.version, key: this.send(current) };
    if (known) this.jvm.post('removeBroadcast', known.key);
    return { broadcasts: this.keys, definitions: this.definitions.key };
  }

  remove(broadcastId: number): void {
    const key = this.keys.get(broadcastId);
    this.keys.delete(broadcastId);
    if (key !== undefined) this.jvm.post('removeBroadcast', key);
  }

  private send(value: unknown): number {
    this.jvm.call('broadcast', ++this.lastKey, encode(value));
    return this.lastKey;
  }
}
