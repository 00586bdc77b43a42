import type { VNode } from 'preact';
import { COURSE } from '../../i18n/messages/course-page.ts';
import { tourWords } from '../../i18n/messages/tour.ts';
import { formatHandIn, handInFileName, titlesOf } from '../../tour/hand-in.ts';
import { exercisesOf } from '../../tour/lessons/lesson.ts';
import { outlineOf } from '../../tour/outline.ts';
import { Dialog } from '../common/parts.tsx';
import { useShared } from './context.ts';
import { exerciseKey } from './examples.ts';
import { InlineCode } from './lesson/markdown.tsx';
import { numberOf, placesIn } from './places.ts';

/** Lists the exercises, and downloads the answers as the file that `tsshell grade` reads. */
export function HandIn({ onClose }: { onClose(): void }): VNode {
  const { course, lessons, progress } = useShared();
  const { handIn: text } = COURSE;
  const isTour = course.id === 'tour';
  const rows = placesIn(lessons).flatMap(place => {
    const { exercise } = place.lesson.steps[place.index];
    if (!exercise) return [];
    const [edited, passed] = [progress.get(`code/${exerciseKey(exercise)}`), progress.get(`solved/${exercise.id}`)];
    const state = progress.stateOf(exercise) ?? (edited ? 'failed' : 'missing');
    return { place, id: exercise.id, code: passed ?? edited, state } as const;
  });
  const outdated = rows.filter(({ state }) => state === 'outdated').map(({ place }) => numberOf(place));
  const unmatched = [...progress.gone.keys()]
    .map(id => ({ id, code: progress.get(`solved/${id}`) ?? progress.get(`code/exercise/${id}`) }))
    .filter(({ code }) => code !== undefined);
  const download = (event: Event): void => {
    event.preventDefault();
    const student = progress.get('student')?.trim() ?? '';
    const answers = new Map(
      [...rows, ...unmatched].flatMap(({ id, code }) => (code === undefined ? [] : [[id, code] as const])),
    );
    const titles = titlesOf(lessons, isTour);
    const outline = new Map([...outlineOf(isTour ? [] : lessons), ...progress.gone]);
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([formatHandIn({ student, titles, outline, answers })]));
    link.download = handInFileName(student);
    link.click();
  };
  return (
    <Dialog title={text.title} class="hand-in" onClose={onClose}>
      <form onSubmit={download}>
        <p>{text.about}</p>
        {unmatched.length > 0 && <p>{tourWords.handIn.unmatched(unmatched.map(({ id }) => id).join(', '))}</p>}
        {outdated.length > 0 && <p>{tourWords.handIn.outdated(outdated.join(', '))}</p>}
        <label>
          {text.name}
          <input
            type="text"
            required
            pattern=".*\S.*"
            autocomplete="name"
            value={progress.get('student') ?? ''}
            onInput={({ currentTarget }) => progress.set('student', currentTarget.value)}
          />
        </label>
        <button type="submit" class="primary">
          {text.download}
        </button>
      </form>
      <ol class="contents" onClick={onClose}>
        {rows.map(({ place, id, state }) => (
          <li key={id}>
            <a href={place.address}>
              <span class="number">{numberOf(place)}</span>
              <span>
                <InlineCode
                  text={
                    exercisesOf(place.lesson).length > 1 ? place.lesson.steps[place.index].title : place.lesson.title
                  }
                />
              </span>
              <span class={`state ${state}`}>{text.states[state]}</span>
            </a>
          </li>
        ))}
      </ol>
    </Dialog>
  );
}
