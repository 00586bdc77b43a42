// Node lists the kinds of resource that keep its event loop alive, but not who started each one or what it waits for.
// This module finds that out with an async hook, for the timers, sockets and HTTP requests of one thread.

import { createHook, executionAsyncResource } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import type { ClientRequest } from 'node:http';
import { loadLibrary } from '../base/installation.ts';
import { running } from '../core/support/running-task.ts';
import { LiveMap } from './live-map.ts';
import { allTimers, type NodeTimer, noteTimer, type Owner, Timer } from './timers.ts';

const OWNER = Symbol('owner');
/** The owner of the timers that are set outside any task, as when a module is imported. */
const NO_TASK: Owner = {};
/** The types of resource that only schedule a callback on this thread. All others stand for I/O. */
const SCHEDULING = /^(Timeout|Immediate|TickObject|Microtask)$/;

interface Resource {
  [OWNER]?: Owner;
}

/** The native half of a socket, a child process or a worker. `hasRef` returns undefined once it is closed. */
interface Handle extends Resource {
  /** The TCP handle below a TLS handle. */
  readonly _parent?: Handle;
  readonly bytesWritten?: number;
  hasRef?(): boolean | undefined;
}

/** Work on Node's thread pool. A crypto job has `ondone` unless it is synchronous, and zlib has `buffer` while it works. */
interface PoolJob extends Resource {
  readonly ondone?: unknown;
  readonly buffer?: unknown;
}

const isOpen = (handle: Handle): boolean => (handle._parent ?? handle).hasRef?.() !== undefined;

// These are keyed by async id.
const sockets = new LiveMap<number, Handle>(isOpen);
const processesAndWorkers = new LiveMap<number, Handle>(isOpen);
const http2Sessions = new LiveMap<number, Resource>(handle => Boolean(hiddenField(sessionOf(handle), 'socket')));
const cryptoJobs = new LiveMap<number, PoolJob>(job => job.ondone !== undefined);
const zlibStreams = new LiveMap<number, PoolJob>(stream => Boolean(stream.buffer));
/** For each socket, how much had been written to it when it last received something, and when the task began. */
const writtenAtLastRead = new WeakMap<Handle, number>();
const writtenAtTaskStart = new WeakMap<Handle, number>();
/** The HTTP requests that have no response yet, with their owners. */
const requests = new Map<unknown, Owner | undefined>();

let runningTask: Owner | undefined;
let entered: Owner | undefined;
/** The owner of the event loop's latest callback, and so of the promise reactions that follow it. */
let latestCaller: Owner | undefined;
let isTracking = false;
let ioEvents = 0;

/** The task that the running code belongs to. That is an earlier task if the code was left behind by one. */
export function currentOwner(): Owner | undefined {
  return entered ?? (executionAsyncResource() as Resource)[OWNER] ?? latestCaller ?? (running.task && runningTask);
}

/** Makes `task` the owner of all that `body` starts. */
export function runAs<Result>(task: Owner, body: () => Result): Result {
  if (runningTask !== task)
    for (const socket of sockets.live()) writtenAtTaskStart.set(socket, socket.bytesWritten ?? 0);
  runningTask = task;
  entered = task;
  latestCaller = task;
  try {
    return body();
  } finally {
    entered = undefined;
  }
}

/** Records a new resource. It has the arguments of the `init` callback of an async hook. */
export function noteResource(id: number, type: string, _trigger: number, resource: Resource): void {
  resource[OWNER] = currentOwner();
  if (type === 'PROMISE') return;
  if (!SCHEDULING.test(type)) ioEvents++;
  if (type === 'Timeout') {
    resource[OWNER] ??= NO_TASK;
    noteTimer(new Timer(resource as NodeTimer, resource[OWNER], runningTask));
  } else if (type === 'TCPWRAP' || type === 'TLSWRAP' || type === 'PIPEWRAP') sockets.set(id, resource);
  else if (type === 'PROCESSWRAP' || type === 'WORKER') processesAndWorkers.set(id, resource);
  else if (type === 'HTTP2SESSION') http2Sessions.set(id, resource);
  else if (type === 'ZLIB') zlibStreams.set(id, resource);
  else if (type.endsWith('REQUEST')) cryptoJobs.set(id, resource);
}

/** Records what `load` starts outside any task, without leaving a hook on that would slow the tasks. */
export async function notingResources(load: () => Promise<void>): Promise<void> {
  const hook = createHook({ init: noteResource }).enable();
  latestCaller = undefined;
  await load().finally(() => hook.disable());
}

export function isTrackingResources(): boolean {
  return isTracking;
}

/** Starts the hook, which then stays on for the life of the thread. */
export function trackResources(): void {
  if (isTracking) return;
  isTracking = true;
  createHook({ init: noteResource, before: noteCallback }).enable();

  const requestOf = (message: unknown): unknown => (message as { request: unknown }).request;
  subscribe('undici:request:create', message => requests.set(requestOf(message), currentOwner()));
  subscribe('undici:request:headers', message => requests.delete(requestOf(message)));
  subscribe('undici:request:error', message => requests.delete(requestOf(message)));
  subscribe('http.client.request.start', message => {
    const request = requestOf(message) as ClientRequest;
    requests.set(request, currentOwner());
    request.once('close', () => requests.delete(request));
  });
  subscribe('http.client.response.finish', message => requests.delete(requestOf(message)));
}

/**
 * As `trackResources`, for a thread on which no user's code has run yet. An async hook also makes Node follow every
 * promise, which doubles the cost of an async call and is not needed here. Node 20 has no option to leave that out.
 */
export function trackResourcesButNotPromises(): void {
  const { promiseHooks } = loadLibrary<typeof import('node:v8')>('node:v8');
  const { createHook } = promiseHooks;
  promiseHooks.createHook = () => () => {};
  trackResources();
  promiseHooks.createHook = createHook;
}

function noteCallback(id: number): void {
  const socket = sockets.get(id);
  if (socket) noteSocketEvent(socket);
  cryptoJobs.delete(id);
  latestCaller = (executionAsyncResource() as Resource)[OWNER];
}

/** A pooled socket outlives the task that opened it. What it receives belongs to the task that last wrote to it. */
function noteSocketEvent(handle: Handle): void {
  const socket = handle._parent ?? handle;
  ioEvents++;
  if (wasWrittenByRunningTask(socket)) handle[OWNER] = runningTask;
  writtenAtLastRead.set(socket, socket.bytesWritten ?? 0);
}

function wasWrittenByRunningTask(socket: Handle): boolean {
  return (socket.bytesWritten ?? 0) > (writtenAtTaskStart.get(socket) ?? 0);
}

/** Whether a library or a module keeps this timer for its own ends, such as sending batches or closing idle connections. */
export function isBackground({ author, owner }: Timer): boolean {
  return author === 'library' || (author === 'user' && owner === NO_TASK);
}

/** A number that grows whenever this thread starts I/O or a socket receives something. */
export function countOfIO(): number {
  return ioEvents;
}

/** After a task has failed, nothing waits for its timers or for the answers to its requests. */
export function abandonWorkOf(task: Owner): void {
  for (const timer of allTimers()) if (timer.owner === task) timer.isAbandoned = true;
  for (const [request, owner] of requests) if (owner === task) requests.delete(request);
  for (const socket of sockets.live().filter(wasWrittenByRunningTask))
    writtenAtLastRead.set(socket, socket.bytesWritten ?? 0);
}

/** Whether compression or cryptography is under way, for one task or for any. Node does not list those as active. */
export function hasPoolJob(task: Owner | 'any'): boolean {
  return [...cryptoJobs.live(), ...zlibStreams.live()].some(job => task === 'any' || job[OWNER] === task);
}

export function hasOpenSocket(): boolean {
  return sockets.live().some(socket => socket.hasRef?.());
}

export function hasUnansweredRequest(task: Owner | 'any'): boolean {
  return [...requests.values()].some(owner => task === 'any' || owner === task);
}

/** Whether the running task, or any, has written to a socket that has received nothing since. An idle connection has not. */
export function hasUnansweredSocket(task: Owner | 'any', { evenUnreferenced = false } = {}): boolean {
  return sockets
    .live()
    .filter(socket => (task === 'any' || wasWrittenByRunningTask(socket)) && (evenUnreferenced || socket.hasRef?.()))
    .some(isUnanswered);
}

function isUnanswered(socket: Handle): boolean {
  if (socket._parent || (socket.bytesWritten ?? 0) <= (writtenAtLastRead.get(socket) ?? 0)) return false;
  // HTTP/2 reads its socket without a callback, and acknowledges what it reads. Only its open streams show a request.
  for (const session of http2Sessions.live().map(sessionOf)) {
    const { _handle: handle } = hiddenField(session, 'socket') as { _handle?: Handle };
    if ((handle?._parent ?? handle) === socket)
      return (hiddenField(session, 'state') as { streams: Map<number, unknown> }).streams.size > 0;
  }
  return true;
}

function sessionOf(handle: Resource): unknown {
  return hiddenField(handle, 'owner_symbol');
}

/** A field that Node keeps under a symbol of its own. */
function hiddenField(object: unknown, name: string): unknown {
  const key = Object.getOwnPropertySymbols(object ?? {}).find(symbol => symbol.description === name);
  return key && Reflect.get(object as object, key);
}

/** Whether a child process, a worker or a socket may still call back, even if it does not keep the event loop alive. */
export function mayStillCallBack(task: Owner): boolean {
  return (
    processesAndWorkers.live().some(handle => handle[OWNER] !== undefined) ||
    hasUnansweredSocket(task, { evenUnreferenced: true })
  );
}
