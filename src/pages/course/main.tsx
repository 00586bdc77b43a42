// The page that `tsshell tour --html` writes. session/ runs code in a Web Worker, workbench/ is the editor with its
// output, and lesson/ draws the text.
import { render } from 'preact';
import type { PageCourse } from '../../course-page/page-course.ts';
import { stored } from '../common/stored.ts';
import { App } from './app.tsx';
import { Progress } from './progress.ts';
import { Sessions } from './session/sessions.ts';

async function start(): Promise<void> {
  const course: PageCourse = await stored('course').json();
  const [progress, sessions] = [new Progress(course), new Sessions(course)];
  render(<App {...{ course, progress, sessions }} />, document.getElementById('page') as HTMLElement);
}

start();
