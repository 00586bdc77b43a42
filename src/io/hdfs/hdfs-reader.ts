import { log } from '../../base/log.ts';
import { displayPath } from '../path.ts';
import { Exchange, HdfsFailure } from './exchange.ts';
import { backOff, type NameNodes } from './name-nodes.ts';

/** A file's bytes from a position on. When a DataNode breaks off, it asks again from where it had got to. */
export class HdfsReader {
  private exchange: Exchange | undefined;
  private dataNode: string | undefined;

  constructor(
    private readonly nameNodes: NameNodes,
    private readonly path: string,
    private position: number,
  ) {}

  /** Undefined at the end of the file. The bound on retries is for failures in a row. */
  nextChunk(): Uint8Array | undefined {
    for (let retry = 0; ; retry++) {
      // Every other try avoids the host that failed. The rest allow it, since it may be the only one.
      const avoided = retry % 2 === 1 ? this.dataNode : undefined;
      const wasReading = this.exchange !== undefined;
      let url: string | undefined;
      try {
        if (!this.exchange) {
          url = this.nameNodes.locate('GET', 'OPEN', this.path, { offset: this.position, excludedatanodes: avoided });
          this.exchange = new Exchange('GET', url, this.nameNodes.timeoutSeconds);
          this.dataNode = new URL(url).hostname;
        }
        const chunk = this.exchange.read();
        this.position += chunk?.length ?? 0;
        return chunk;
      } catch (error) {
        this.close();
        if (!(error instanceof HdfsFailure)) throw error;
        // To HDFS it is a fault to start at the very end.
        if (/^Offset=\d+ out of the range/.test(error.message)) return undefined;
        // A NameNode that cannot be reached has had its retries already.
        const mayPass = /^(IO|BlockMissing)Exception$/.test(error.kind) || (error.isPassing && (wasReading || url));
        if (!mayPass || retry >= this.nameNodes.retries) throw error;
        log.info('WebHdfsFileSystem', `Reading ${displayPath(this.path)} again from byte ${this.position}`);
        backOff(retry);
      }
    }
  }

  close(): void {
    this.exchange?.close();
    this.exchange = undefined;
  }
}
