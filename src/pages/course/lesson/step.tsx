import type { Tokens } from 'marked';
import { createRef, type VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { COURSE } from '../../../i18n/messages/course-page.ts';
import { answerOf, choicesOf, type Exercise, type Page } from '../../../tour/lessons/lesson.ts';
import { useShared } from '../context.ts';
import { examplesOf, exerciseExample } from '../examples.ts';
import { numberOf, type Place } from '../places.ts';
import { Code } from '../workbench/code.tsx';
import { type Controls, Workbench } from '../workbench/workbench.tsx';
import { InlineCode, Markdown } from './markdown.tsx';
import { Question } from './question.tsx';

/** One step. The text after an example discusses its output, so it appears once the example has run. */
export function StepView({ place }: { place: Place }): VNode {
  const { progress, sessions } = useShared();
  const { lesson, index } = place;
  const step = lesson.steps[index];
  const { pages, exercise } = step;
  const session = sessions.ofLesson(lesson.name);
  useEffect(() => void session.warmUp(), [session]);

  const examples = useMemo(() => examplesOf(lesson), [lesson]);
  const own = pages.flatMap(page => examples.get(page) ?? []);
  const before = lesson.steps
    .slice(0, index)
    .flatMap(earlier => earlier.pages.flatMap(page => examples.get(page) ?? []));
  const isRead = (page: Page): boolean =>
    !examples.has(page) || progress.get(`ran/${examples.get(page)?.key}`) !== undefined;
  const firstUnread = pages.findIndex(page => !isRead(page));
  const isWhole = firstUnread < 0;

  const answer = exercise && exerciseExample(step, exercise);
  const [chosen, choose] = useState((isWhole && answer?.key) || own[0]?.key);
  const controls = useMemo(() => pages.map(() => createRef<Controls>()), []);

  // Text that has just appeared is brought into view, from the example above it.
  const article = useRef<HTMLElement>(null);
  const lastUnread = useRef(firstUnread);
  useLayoutEffect(() => {
    if (lastUnread.current !== firstUnread && document.hasFocus()) {
      article.current?.querySelector(`[data-page="${lastUnread.current}"]`)?.scrollIntoView({ block: 'nearest' });
    }
    lastUnread.current = firstUnread;
  }, [firstUnread]);

  const drawText = (page: Page, at: number): VNode => {
    const guess = progress.get(`guess/${examples.get(page)?.key}`);
    const explanation = guess && guess !== answerOf(page) ? page.explanations[guess] : undefined;
    const next = pages[at + 1];
    const nextKey = next && examples.get(next)?.key;
    const hasQuestion = choicesOf(page).length > 0;
    return (
      <>
        {explanation && (
          <div class="explanation">
            <Markdown tokens={[explanation]} />
          </div>
        )}
        <Markdown tokens={hasQuestion ? page.text.slice(0, -1) : page.text} />
        {hasQuestion && (
          <Question
            quotation={page.text.at(-1) as Tokens.Blockquote}
            guess={progress.get(`guess/${nextKey}`)}
            answer={isRead(next) ? answerOf(next) : undefined}
            onGuess={letter => {
              progress.set(`guess/${nextKey}`, letter);
              controls[at + 1].current?.run();
            }}
          />
        )}
      </>
    );
  };

  return (
    <article ref={article}>
      <p class="label">
        <InlineCode text={COURSE.lessonTitle(lesson.number, lesson.title)} />
      </p>
      <h1 tabIndex={-1}>
        <span class="note">{numberOf(place)}</span> <InlineCode text={step.title} />
      </h1>
      {pages.slice(0, isWhole ? undefined : firstUnread + 1).map((page, at) => {
        const example = examples.get(page);
        const position = example ? own.indexOf(example) : 0;
        return (
          <div key={at} data-page={at}>
            {example && (
              <Workbench
                title={COURSE.example(position + 1, own.length)}
                {...{ example, session }}
                earlier={[...before, ...own.slice(0, position)]}
                isActive={chosen === example.key}
                onActivate={() => choose(example.key)}
                controls={controls[at]}
              />
            )}
            {isRead(page) ? drawText(page, at) : <p class="note more">{COURSE.runToGoOn}</p>}
          </div>
        );
      })}
      {isWhole && answer && (
        <>
          <Workbench
            title={COURSE.yourAnswer}
            example={answer}
            {...{ session, exercise }}
            earlier={[...before, ...own]}
            isActive={chosen === answer.key}
            onActivate={() => choose(answer.key)}
          />
          <Help exercise={exercise} />
        </>
      )}
      {own.length === 0 && !answer && (
        <Workbench
          title={COURSE.scratch}
          example={{ key: `scratch/${place.address}`, code: '' }}
          session={session}
          earlier={before}
        />
      )}
    </article>
  );
}

function Help({ exercise }: { exercise: Exercise }): VNode {
  const { hint, solution } = exercise;
  const state = useShared().progress.stateOf(exercise);
  return (
    <>
      {hint.length > 0 && (
        <details class="hint">
          <summary>{COURSE.hint}</summary>
          <Markdown tokens={hint} />
        </details>
      )}
      {solution && (
        <details class="solution">
          <summary>{COURSE.solution}</summary>
          <pre class="block sideways" tabIndex={0}>
            <Code text={solution.code} />
          </pre>
        </details>
      )}
      {state === 'passed' && <p class="banner element">{COURSE.isSolved}</p>}
      {state === 'outdated' && <p class="banner loss">{COURSE.isOutdated}</p>}
    </>
  );
}
