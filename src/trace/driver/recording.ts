import type { JobRecord } from '../../driver/job-history.ts';
import type { TraceData } from '../trace-data.ts';
import { assemble, type TraceRecord } from './assembly.ts';
import { textOfFiles } from './file-text.ts';
import type { JobLog } from './job-log.ts';
import { sourcesOf } from './running-source.ts';

/** The parts of a trace that come from the driver, and not from a task. */
type TraceNotes = Pick<TraceData, 'tracedRddId' | 'follow' | 'result' | 'error' | 'warnings'>;

/** The logs of some jobs, put together when someone first asks. */
export class Recording {
  private assembled: TraceRecord | undefined;
  private complete: TraceData | undefined;

  constructor(
    private readonly logs: readonly JobLog[],
    public notes: TraceNotes = {},
  ) {}

  /** Call this when more is known, or more jobs have run. */
  update(notes: TraceNotes): void {
    this.notes = { ...this.notes, ...notes };
    this.assembled = undefined;
    this.complete = undefined;
  }

  get jobs(): JobRecord[] {
    return this.logs.map(log => log.record);
  }

  get numEvents(): number {
    return this.logs.reduce((sum, { numEvents }) => sum + numEvents, 0);
  }

  get record(): TraceRecord {
    if (!this.assembled) {
      const record = assemble(this.logs);
      // If the action threw a job's error, use the job's version, which refers to the error event.
      const { error = record.error } = this.notes;
      this.assembled = {
        ...record,
        ...this.notes,
        error: error?.message === record.error?.message ? record.error : error,
      };
    }
    return this.assembled;
  }

  get data(): TraceData {
    const { places, ...record } = this.record;
    this.complete ??= {
      ...record,
      ...sourcesOf(places),
      files: textOfFiles(new Map(this.logs.flatMap(({ files }) => [...files])), record.events),
    };
    return this.complete;
  }
}
