// An editor with its output. On a wide screen the active one stands beside the lesson, and each has a card in the
// text. On a narrow screen they all stand in the text.
import type { RefObject, VNode } from 'preact';
import { useImperativeHandle, useLayoutEffect, useRef } from 'preact/hooks';
import { COURSE } from '../../../i18n/messages/course-page.ts';
import type { Exercise } from '../../../tour/lessons/lesson.ts';
import { classes } from '../../common/parts.tsx';
import { useShared } from '../context.ts';
import type { Example } from '../examples.ts';
import type { Run, Session } from '../session/session.ts';
import { Code } from './code.tsx';
import { Editor } from './editor.tsx';
import { Entry } from './output.tsx';
import { PromptLine } from './prompt-line.tsx';

/** The width of the output. Our source, which `.source` shows, has lines of up to 120 characters. */
const COLUMNS = { least: 40, most: 128 };
const DECLARES_ANSWER = /(^|;)\s*((const|let|var|class|(async\s+)?function)[\s*]+answer\b|answer\s*=(?![=>]))/m;

export interface Controls {
  run(): void;
}

interface Props {
  title: string;
  example: Example;
  session: Session;
  earlier?: readonly Example[];
  exercise?: Exercise;
  isActive?: boolean;
  /** Given where a step may have several workbenches, of which one is active. */
  onActivate?(): void;
  controls?: RefObject<Controls | null>;
}

export function Workbench(props: Props): VNode {
  const { title, example, session, earlier = [], exercise, isActive = true, onActivate } = props;
  const { progress } = useShared();
  const { key, recorded } = example;
  const currentCode = (): string => progress.get(`code/${key}`) ?? example.code;
  const edit = (code: string): void => progress.set(`code/${key}`, code === example.code ? undefined : code);
  const pane = useRef<HTMLDivElement>(null);
  const isRunning = (): boolean => session.runs.some(run => run.key === key);

  /** Resolves after the next drawing. Until then the pane may be hidden, so it has no width and cannot take the focus. */
  const activate = async (): Promise<void> => onActivate?.();
  const submit = async (run: Pick<Run, 'code' | 'exercise' | 'onSolved' | 'isFromPrompt'>): Promise<boolean> => {
    await activate();
    const asRun = earlier.map(each => ({ ...each, code: progress.get(`ran/${each.key}`) ?? each.code }));
    return session.run({ ...run, key, recorded, earlier: asRun, columns: columnsOf(pane.current) });
  };
  const runExample = async (code: string): Promise<void> => {
    const worked = await submit({ code });
    progress.set(`ran/${key}`, worked ? code : (progress.get(`ran/${key}`) ?? example.code));
  };
  const toCheck = exercise && { exercise, onSolved: (answer: string) => progress.solve(exercise, answer) };
  /** As in the terminal, an answer is checked as soon as it is declared. */
  const runTyped = (code: string): Promise<boolean> =>
    submit({ code, isFromPrompt: true, ...(DECLARES_ANSWER.test(code) ? toCheck : undefined) });
  const run = (): boolean => {
    if (isRunning()) return true;
    const code = currentCode();
    if (toCheck) submit({ code, ...toCheck });
    else runExample(code);
    return true;
  };
  const openEditor = async (): Promise<void> => {
    await activate();
    pane.current?.parentElement?.querySelector<HTMLElement>('.cm-content')?.focus();
  };
  useImperativeHandle(props.controls ?? null, () => ({ run }));

  const output = session.outputs.get(key) ?? [];
  const isBusy = session.runs.length > 0;
  // An example's output is read from the top. The checks, and what is typed at the prompt, are brought into view.
  const last = output.at(-1);
  useLayoutEffect(() => {
    const entry = [...(pane.current?.querySelectorAll<HTMLElement>('.entry') ?? [])].at(-1);
    const isFollowed = entry && (exercise || last?.isFromPrompt || last?.state === 'stopped');
    pane.current?.scrollTo({ top: isFollowed ? entry.offsetTop - 8 : 0 });
  }, [last, last?.state]);

  const runLabel = exercise ? COURSE.check : COURSE.run;
  const isNew = progress.get(`ran/${key}`) === undefined;
  const code = currentCode();
  return (
    <>
      {exercise && !isActive && (
        <button type="button" class="primary to-exercise" onClick={openEditor}>
          {COURSE.toExercise}
        </button>
      )}
      {onActivate && !exercise && (
        <div class={classes('card', isActive && 'active')}>
          <div class="bar">
            <b>{title}</b>
            {!isActive && (
              <button type="button" class="show" onClick={openEditor}>
                {COURSE.showInEditor}
              </button>
            )}
            <button type="button" class={classes('run', isNew && 'primary')} onClick={run}>
              {runLabel}
            </button>
          </div>
          <pre>
            <Code text={code} />
          </pre>
        </div>
      )}
      <section class={classes('workbench', isActive && 'active')} aria-label={title} aria-busy={isRunning()}>
        <div class="bar">
          <b>{title}</b>
          <kbd>Shift+Enter</kbd>
          <button type="button" class="run primary" onClick={run}>
            {runLabel}
          </button>
          <button type="button" class="stop" aria-disabled={!isBusy} onClick={() => isBusy && session.stop()}>
            {COURSE.stop}
          </button>
          <button type="button" class="reset" aria-disabled={code === example.code} onClick={() => edit(example.code)}>
            {COURSE.reset}
          </button>
        </div>
        <Editor
          label={COURSE.codeOf(title)}
          placeholder={COURSE.editorTip}
          code={code}
          onEdit={edit}
          keys={{ 'Shift-Enter': run, 'Mod-Enter': run }}
          hasLineNumbers
        />
        <div class="output sideways" ref={pane} role="log" aria-label={COURSE.output} tabIndex={0}>
          <span class="ruler" aria-hidden="true" />
          {output.map((printed, index) => (
            <Entry key={index} printed={printed} />
          ))}
          {isRunning() && <p class="note waiting">{session.isReplaying ? COURSE.replaying : COURSE.running}</p>}
          {!isRunning() && output.length === 0 && <p class="note">{exercise ? COURSE.noChecks : COURSE.noOutput}</p>}
        </div>
        <PromptLine onEnter={runTyped} />
      </section>
    </>
  );
}

/** The ruler is as wide as the greatest number of columns. */
function columnsOf(pane: HTMLElement | null): number {
  const ruler = pane?.querySelector('.ruler')?.getBoundingClientRect().width;
  if (!pane || !ruler) return COLUMNS.most;
  const padding = 2 * Number.parseFloat(getComputedStyle(pane).paddingLeft);
  const fitting = Math.floor((COLUMNS.most * (pane.clientWidth - padding)) / ruler);
  return Math.max(COLUMNS.least, Math.min(fitting, COLUMNS.most));
}
