// Hides passwords and tokens in the text that tsshell writes about a job: errors, logs, traces and plans.
// Elements themselves are never changed.
import { travelsByName } from './registry.ts';

const REDACTED = '*****';
/** A longer password is not recognised. */
const MAX_PASSWORD_LENGTH = 2048;

/** The names that Spark's `spark.redaction.regex` hides, and those that cloud stores give their keys. */
const SECRET_NAME = /secret|passw(or)?d|token|credential|(access|account|api|private|encryption)[._-]?key|\bsas\b/i;
/** Query parameters that are secret although their names do not say so. */
const SECRET_PARAMETER =
  /signature|delegation|authorization|passphrase|(app|auth|client|license|subscription|secure|share|resource|rl)[._-]?key|session[._-]?id|^(sig|key|auth|pwd|pass|jwt|bearer|appid)$/i;
/** These speak of the tokens of a text, which are no secret. */
const TEXT_TOKENS = /(max|min|num)[._-]?tokens|tokeni[sz]/i;

// A password may contain "/" and "@". Digits between the colon and the end of the host are a port, not a password.
const PASSWORD = new RegExp(
  String.raw`(://[^\s/:@[]*:)(?!\d{1,5}[/,?#'"])(?:(?!://)\S){0,${MAX_PASSWORD_LENGTH}}@`,
  'g',
);
/** One with spaces must be told from prose, so it is short, has no quotes, and begins with neither a space nor a port. */
const SPACED_PASSWORD = /(:\/\/[^\s/:@[]*:)(?! |\d{1,5}\b|\*{5})(?:(?!:\/\/)[^\n\r\t'"@]){1,128}@(?=[\w[])/g;
/** Web services take a token in place of the user name. In other schemes, such as `abfs`, that part is no secret. */
const TOKEN_AS_USER = /(https?:\/\/)(?:[^\s/:@?#'",;|<>]+|[^\s/:@?#'",;|<>]{20,}:\*{5})@/gi;
/** A parameter of a query or a fragment, or one after a semicolon, as JDBC has them. */
const PARAMETER = /([?&#;])([\w.%$[\]-]+)=(?=[^\s&"',=>])/g;
/** A value that is hidden already ends with its stars, so that a line number after it stays. */
const PARAMETER_VALUE = /\*{5}(?=:)|[^\s&"',]+/y;
/** A short `code` is a country or a product. A long one is an OAuth grant or the key of an Azure function. */
const LONG_CODE = /([?&]code=)[^\s&"',]{20,}/g;
/** A parameter of a URL that is itself the value of a parameter, and so has `?`, `&` and `=` escaped. */
const ESCAPED_PARAMETER = /(%3F|%26|%23)([\w.-]+)%3D(?:(?!%26)[^\s&"',])+/gi;

/** `text` without the passwords and tokens of the URLs in it. */
export function redact(text: string): string {
  const hasUser = text.includes('://') && text.includes('@');
  const withoutUser = hasUser
    ? text
        .replace(PASSWORD, `$1${REDACTED}@`)
        .replace(SPACED_PASSWORD, `$1${REDACTED}@`)
        .replace(TOKEN_AS_USER, `$1${REDACTED}@`)
    : text;
  if (!text.includes('=')) return withoutUser;
  return redactParameters(withoutUser.replace(LONG_CODE, `$1${REDACTED}`)).replace(
    ESCAPED_PARAMETER,
    (whole, mark, name) => (isSecretParameter(name) ? `${mark}${name}%3D${REDACTED}` : whole),
  );
}

function isSecretParameter(name: string): boolean {
  return SECRET_NAME.test(name.replace(TEXT_TOKENS, '')) || SECRET_PARAMETER.test(name);
}

/** The value of a harmless parameter is searched too, since it may be a URL with parameters of its own. */
function redactParameters(text: string): string {
  let redacted = '';
  let copied = 0;
  const hasUrl = text.includes('://');
  for (const { 0: start, 2: name, index } of text.matchAll(PARAMETER)) {
    if (index < copied || !isSecretParameter(name)) continue;
    // Outside a URL, `;key=` is more likely to be code.
    if (!hasUrl && !/^[?&]/.test(start)) continue;
    redacted += text.slice(copied, index) + start + REDACTED;
    PARAMETER_VALUE.lastIndex = index + start.length;
    PARAMETER_VALUE.test(text);
    copied = PARAMETER_VALUE.lastIndex;
  }
  return redacted + text.slice(copied);
}

/**
 * How much of a text to redact if only its first `length` characters will be shown. Redact first and cut afterwards,
 * because a password is recognised by the "@" that follows it.
 */
export function lengthToRedact(length: number): number {
  return Math.max(0, length) + MAX_PASSWORD_LENGTH + 1;
}

/** Plain data that prints without its secrets, with `console.log` and as JSON. Its fields stay as they are. */
export class PrintsRedacted {
  toJSON(): unknown {
    return JSON.parse(JSON.stringify({ ...this }, (_, value) => (typeof value === 'string' ? redact(value) : value)));
  }

  [Symbol.for('nodejs.util.inspect.custom')](): unknown {
    return this.toJSON();
  }
}

travelsByName('PrintsRedacted', PrintsRedacted);

/** A setting's value as it may be shown. */
export function redactSetting(key: string, value: string): string {
  return SECRET_NAME.test(key) ? REDACTED : redact(value);
}

export function redactSettings(settings: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(settings).map(([key, value]) => [key, redactSetting(key, value)]));
}
