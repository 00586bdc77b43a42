const REDACTED = '*****';

/** The names that Spark's `spark.redaction.regex` hides, and those that cloud stores give their keys. */
const SECRET_NAME = /secret|passw(or)?d|token|credential|(access|account|api|private|encryption)[._-]?key|\bsas\b/i;
/** Query parameters that are secret although their names do not say so. */
const SECRET_PARAMETER = /signature|delegation|^(sig|key|auth|pwd)$/i;

// A secret key may hold "/" and "@". Digits and a slash after the colon are a port, and no password.
const PASSWORD_IN_URI = /(:\/\/[^\s/:@]*:)(?!\d+[/,])(?:(?!:\/\/)\S)*@/g;
const QUERY_PARAMETER = /([?&])([\w.-]+)=[^\s&"',]+/g;

/** `text` without the passwords and tokens of the URIs in it. */
export function redact(text: string): string {
  if (!text.includes('://')) return text;
  return text
    .replace(PASSWORD_IN_URI, `$1${REDACTED}@`)
    .replace(QUERY_PARAMETER, (whole, mark: string, name: string) =>
      SECRET_NAME.test(name) || SECRET_PARAMETER.test(name) ? `${mark}${name}=${REDACTED}` : whole,
    );
}

/** A setting's value as it may be shown. */
export function redactSetting(key: string, value: string): string {
  return SECRET_NAME.test(key) ? REDACTED : redact(value);
}

export function redactSettings(settings: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(settings).map(([key, value]) => [key, redactSetting(key, value)]));
}
