import type { ExecutorMessage } from '../core/executor/protocol.ts';
import { encode, encodePlain } from '../serializer/encoder.ts';
import type { ProcessMessage, ProcessNotice } from './process-protocol.ts';

/** Each task takes several messages, and only some can hold a user's values. The rest need no looking at. */
export function encodeMessage(message: ProcessMessage | ProcessNotice | ExecutorMessage): Uint8Array {
  const isOurs = message.type === 'taskEnded' ? !message.failure : !['reply', 'ask', 'tell'].includes(message.type);
  return isOurs ? encodePlain(message) : encode(message);
}
