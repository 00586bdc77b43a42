import { currentDefinitions } from '../../closure/definitions.ts';
import type { VariableStore } from '../../core/scheduler/backend.ts';
import { encode } from '../../serializer/encoder.ts';
import type { Jvm } from './jvm.ts';
import { needsShipping, packModules } from './module-archive.ts';
import type { JobContext } from './protocol.ts';

/** Hands Spark what every executor needs once: broadcast variables, and the program's classes and modules. */
export class SparkBroadcasts {
  private readonly keys = new Map<number, number>();
  private readonly latest = new Map<string, { version: number; key: number }>();
  /** Definitions and modules that newer ones have replaced, which a running job may still need. */
  private readonly outdated: number[] = [];
  private lastKey = 0;

  constructor(private readonly jvm: Jvm) {}

  /** Sends what is new since the last job. */
  publish({ broadcasts }: VariableStore): Pick<JobContext, 'broadcasts' | 'definitions' | 'modules'> {
    for (const [id, value] of broadcasts) if (!this.keys.has(id)) this.keys.set(id, this.send(value));
    const definitions = currentDefinitions({});
    const shipped = definitions.modules.filter(needsShipping);
    return {
      broadcasts: this.keys,
      definitions: this.renew('definitions', definitions.version, () => definitions),
      modules: shipped.length === 0 ? undefined : this.renew('modules', shipped.length, () => packModules(shipped)),
    };
  }

  remove(broadcastId: number): void {
    const key = this.keys.get(broadcastId);
    this.keys.delete(broadcastId);
    if (key !== undefined) this.jvm.post('removeBroadcast', key);
  }

  /** To be called when no job runs. */
  removeOutdated(): void {
    for (const key of this.outdated.splice(0)) this.jvm.post('removeBroadcast', key);
  }

  private renew(name: string, version: number, make: () => unknown): number {
    const known = this.latest.get(name);
    if (known?.version === version) return known.key;
    const key = this.send(make());
    this.latest.set(name, { version, key });
    if (known) this.outdated.push(known.key);
    return key;
  }

  private send(value: unknown): number {
    this.jvm.call('broadcast', ++this.lastKey, encode(value));
    return this.lastKey;
  }
}
