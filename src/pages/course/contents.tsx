import type { VNode } from 'preact';
import { COURSE } from '../../i18n/messages/course-page.ts';
import { exercisesOf, type Lesson } from '../../tour/lessons/lesson.ts';
import { useShared } from './context.ts';
import { InlineCode } from './lesson/markdown.tsx';
import { addressOf, numberOf, type Place } from './places.ts';

/** The page on which a new learner starts. */
export function Welcome({ title, lastPlace }: { title: string; lastPlace: Place | undefined }): VNode {
  const { course, lessons } = useShared();
  return (
    <>
      <h1 tabIndex={-1}>
        <InlineCode text={title} />
      </h1>
      {course.title === undefined && <p>{COURSE.aboutTour}</p>}
      <p>{COURSE.aboutPage}</p>
      <p>
        <a class="button primary start" href={lastPlace?.address ?? addressOf(lessons[0])}>
          {lastPlace ? COURSE.continueAt(numberOf(lastPlace)) : COURSE.start}
        </a>
      </p>
    </>
  );
}

/** The lessons, with the steps of the current one. */
export function Contents({ place, onChoose }: { place?: Place; onChoose?(): void }): VNode {
  const { lessons, progress } = useShared();
  const isSolved = (lesson: Lesson): boolean =>
    exercisesOf(lesson).length > 0 && exercisesOf(lesson).every(each => progress.stateOf(each) === 'passed');
  return (
    <ol class="contents" onClick={onChoose}>
      {lessons.map(lesson => (
        <li key={lesson.number}>
          <a href={addressOf(lesson)}>
            <span class="number">{lesson.number}</span>
            <span>
              <InlineCode text={lesson.title} />
            </span>
            {isSolved(lesson) && (
              <b class="element" role="img" aria-label={COURSE.solved}>
                ✓
              </b>
            )}
          </a>
          {lesson === place?.lesson && (
            <ol>
              {lesson.steps.map(({ title }, index) => (
                <li key={index}>
                  <a
                    href={addressOf(lesson, index)}
                    aria-current={index === place.index ? 'step' : undefined}
                    autofocus={index === place.index}
                  >
                    <span>
                      <InlineCode text={title} />
                    </span>
                  </a>
                </li>
              ))}
            </ol>
          )}
        </li>
      ))}
    </ol>
  );
}
