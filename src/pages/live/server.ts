// The page's way to its server. Every request carries the secret from the page's own address.
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Answer, Views } from '../../ui/views.ts';

const POLL_MILLISECONDS = 400;
/** A view that is slow to make is asked for less often, to leave the machine to the job. */
const REST_FACTOR = 5;

export type Query = Readonly<Record<string, string | number | undefined>>;

export function searchOf(query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return String(new URLSearchParams(given));
}

export function addressOf(path: string, query: Query): string {
  return `${path}?${searchOf({ ...query, token: new URLSearchParams(location.search).get('token') ?? '' })}`;
}

interface Watched {
  /** The latest answer, with the section and the address that it was asked of. */
  readonly latest?: { readonly section: keyof Views; readonly address: string; readonly answer: Answer<unknown> };
  /** Set once the server does not answer: the time of its last answer. */
  readonly goneSince?: number;
}

/** Asks for one section again and again, while the page can be seen. A log does not change, so it is asked once. */
export function useServer(section: keyof Views, address: string): Watched {
  const [watched, setWatched] = useState<Watched>({});
  const answeredAt = useRef(Date.now());
  useEffect(() => {
    let [isWanted, timer, shown] = [true, 0, ''];
    const poll = async (): Promise<void> => {
      const start = performance.now();
      const isResting = document.hidden && shown !== '';
      const text = isResting ? shown : await textAt(address);
      if (!isWanted) return;
      if (text === undefined) setWatched(({ latest }) => ({ latest, goneSince: answeredAt.current }));
      else if (!isResting) answeredAt.current = Date.now();
      if (text !== undefined && text !== shown) {
        const answer: Answer<unknown> = JSON.parse(text);
        setWatched({ latest: { section, address, answer } });
        if (answer.isLog && !answer.isStale) return;
      }
      shown = text ?? '';
      timer = window.setTimeout(
        poll,
        Math.max(POLL_MILLISECONDS, Math.min(REST_FACTOR * (performance.now() - start), 2000)),
      );
    };
    poll();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [address]);
  return watched;
}

function textAt(address: string): Promise<string | undefined> {
  return fetch(address)
    .then(response => (response.ok ? response.text() : undefined))
    .catch(() => undefined);
}
