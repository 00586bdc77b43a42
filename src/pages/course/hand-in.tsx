import type { VNode } from 'preact';
import { COURSE } from '../../i18n/messages/course-page.ts';
import { formatHandIn, handInFileName, titlesOf } from '../../tour/hand-in.ts';
import { exercisesOf } from '../../tour/lessons/lesson.ts';
import { Dialog } from '../common/parts.tsx';
import { useShared } from './context.ts';
import { exerciseKey } from './examples.ts';
import { InlineCode } from './lesson/markdown.tsx';
import { numberOf, placesIn } from './places.ts';

/** Lists the exercises, and downloads the answers as the file that `tsshell grade` reads. */
export function HandIn({ onClose }: { onClose(): void }): VNode {
  const { course, lessons, progress } = useShared();
  const { handIn: text } = COURSE;
  const rows = placesIn(lessons).flatMap(place => {
    const { exercise } = place.lesson.steps[place.index];
    if (!exercise) return [];
    const [edited, passed] = [progress.get(`code/${exerciseKey(exercise)}`), progress.get(`solved/${exercise.id}`)];
    const state = passed ? 'passed' : edited ? 'failed' : 'missing';
    return { place, id: exercise.id, code: passed ?? edited, state } as const;
  });
  const download = (event: Event): void => {
    event.preventDefault();
    const student = progress.get('student')?.trim() ?? '';
    const answers = new Map(rows.flatMap(({ id, code }) => (code === undefined ? [] : [[id, code] as const])));
    const titles = titlesOf(lessons, course.id === 'tour');
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([formatHandIn({ student, titles, answers })]));
    link.download = handInFileName(student);
    link.click();
  };
  return (
    <Dialog title={text.title} class="hand-in" onClose={onClose}>
      <form onSubmit={download}>
        <p>{text.about}</p>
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
