import { encode, encodePlain } from '../serializer/encoder.ts';
import type { DriverMessage, ExecutorMessage } from './protocol.ts';

/** Each task takes several messages, and only some can hold a user's values. The rest need no looking at. */
export function encodeMessage(message: DriverMessage | ExecutorMessage): Uint8Array {
  const isOurs = message.type === 'taskEnded' ? !message.failure : !['reply', 'ask', 'tell'].includes(message.type);
  return isOurs ? encodePlain(message) : encode(message);
}
