import { familyOf, type TraceEvent } from '../events.ts';
import { html } from './dom.ts';

/** The events of the task that is playing, as a list. */
export class LogView {
  private first = -1;

  constructor(
    private readonly list: HTMLElement,
    private readonly events: readonly TraceEvent[],
    private readonly onPick: (seq: number) => void,
  ) {}

  /** The task's events are those from `first` up to `end`. */
  show({ seq }: TraceEvent, first: number, end: number): void {
    if (first !== this.first) {
      this.list.replaceChildren();
      for (const event of this.events.slice(first, end)) this.list.append(this.drawEvent(event));
      this.first = first;
    }
    this.list.querySelector('[aria-current]')?.removeAttribute('aria-current');
    const item = this.list.children[seq - first];
    item.setAttribute('aria-current', 'step');
    item.scrollIntoView({ block: 'nearest' });
  }

  private drawEvent({ seq, kind, rddId, text, detail = '' }: TraceEvent): HTMLElement {
    const item = html('li', {}, `[${rddId}] `, html('b', { class: familyOf(kind) }, kind), ` ${text ?? detail}`);
    item.addEventListener('click', () => this.onPick(seq));
    return item;
  }
}
