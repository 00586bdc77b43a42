// The file of a context's event log, from the application's start to its end.
import type { Listener } from '../core/scheduler/listener-bus.ts';
import type { Configuration } from '../core/support/configuration.ts';
import { errorToData } from '../core/support/errors.ts';
import { log } from '../core/support/log.ts';
import { redact } from '../core/support/secrets.ts';
import { zstdFrame } from '../io/codecs/zstandard-encoder.ts';
import type { ByteSink, FileSystem } from '../io/file-system.ts';
import { fileSystemFor } from '../io/file-systems.ts';
import { joinPath, qualify } from '../io/path.ts';
import { maskSettings } from './log-settings.ts';
import { EVENT_PREFIX, IN_PROGRESS, type LoggedEvents } from './spark-format.ts';
import { ToSpark } from './to-spark.ts';

/** The release of Spark whose format is written. */
const SPARK_VERSION = '4.1.2';
const FLUSH_CHARACTERS = 64 * 1024;

interface LoggedApplication {
  readonly applicationId: string;
  readonly appName: string;
  readonly startTime: number;
  readonly version: string;
  readonly conf: Configuration;
  readonly hadoopConfiguration: Configuration;
}

/** Creates the log, and returns the listener that fills it. */
export function startEventLog(application: LoggedApplication): Listener {
  const { applicationId, appName, startTime, version, conf } = application;
  const file = new LogFile(application);
  const write = (name: keyof LoggedEvents, event: object): void => file.write(name, event);
  write('LogStart', { 'Spark Version': SPARK_VERSION, 'Written By': `tsshell ${version}` });
  write('EnvironmentUpdate', {
    'Spark Properties': maskSettings(conf.getAll()),
    ...{ 'JVM Information': {}, 'System Properties': {}, 'Classpath Entries': {} },
  });
  const User = process.env.SPARK_USER ?? process.env.USER ?? '';
  write('ApplicationStart', { 'App Name': redact(appName), 'App ID': applicationId, Timestamp: startTime, User });
  return new ToSpark(write);
}

class LogFile {
  private readonly fileSystem: FileSystem;
  private readonly path: string;
  private readonly writtenPath: string;
  private readonly compresses: boolean;
  private sink: ByteSink | undefined;
  private unwritten = '';

  constructor({ applicationId, conf, hadoopConfiguration }: LoggedApplication) {
    const folder = qualify(conf.get('spark.eventLog.dir', 'file:/tmp/spark-events'), hadoopConfiguration);
    this.compresses = conf.getBoolean('spark.eventLog.compress', false);
    this.path = joinPath(folder, this.compresses ? `${applicationId}.zstd` : applicationId);
    this.fileSystem = fileSystemFor(this.path, hadoopConfiguration);
    // An object appears only when it is complete, and cannot be renamed.
    this.writtenPath = this.fileSystem.multipartUploader?.(this.path) ? this.path : this.path + IN_PROGRESS;
    this.sink = this.fileSystem.create(this.writtenPath);
  }

  /** A log that cannot be written fails no job. It ends there, with a warning. */
  write(name: keyof LoggedEvents, event: object): void {
    if (!this.sink) return;
    this.unwritten += `${JSON.stringify({ Event: EVENT_PREFIX + name, ...event })}\n`;
    // Each write to a compressed log is a whole frame, so that the log can be read while it grows.
    const mayWait = this.compresses ? !/^(Application|JobEnd)/.test(name) : name.startsWith('Task');
    if (mayWait && this.unwritten.length < FLUSH_CHARACTERS) return;
    try {
      const bytes = Buffer.from(this.unwritten);
      this.sink.write(this.compresses ? zstdFrame(bytes) : bytes);
      this.unwritten = '';
      if (name === 'ApplicationEnd') this.close(this.sink);
    } catch (error) {
      this.sink?.abort();
      this.sink = undefined;
      log.warn('EventLog', `The event log is incomplete: ${errorToData(error).message}`);
    }
  }

  private close(sink: ByteSink): void {
    sink.close();
    this.sink = undefined;
    if (this.writtenPath !== this.path) this.fileSystem.rename(this.writtenPath, this.path);
  }
}
