import type { XmlElement } from '@rgrove/parse-xml';
import { digest } from '../../base/bytes.ts';
import { loadLibrary } from '../../base/installation.ts';
import type { Configuration } from '../../core/support/configuration.ts';
import { printable } from '../../core/support/text.ts';
import { HttpExchange, type HttpRequest } from '../http/http-exchange.ts';
import { HttpFailure, type RetryPolicy, retryPolicyOf } from '../http/retries.ts';
import type { Credentials } from './aws-lookup.ts';
import type { S3Headers } from './s3-headers.ts';
import { isRegion, type S3Settings, s3Settings } from './s3-settings.ts';

export interface S3Request {
  readonly method: string;
  /** Empty for the bucket itself. */
  readonly key: string;
  readonly query?: Record<string, string | undefined>;
  readonly headers?: Record<string, string | undefined>;
  readonly body?: Uint8Array;
}

/** Waits for a response that is a success, or says that a range is past the end. The caller closes it. */
export type PendingResponse = () => HttpExchange;

const KEYS_HINT =
  'Keys come from fs.s3a.access.key and fs.s3a.secret.key, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or a profile in ~/.aws.';
/** Errors that are worth a retry although their status is 4xx. */
const TRANSIENT_CODES = /^(RequestTimeout|ConditionalRequestConflict|OperationAborted|BadDigest|SlowDown)$/;

/** The regions that buckets have said that they are in. */
const regions = new Map<string, string>();

/** Signed requests to one bucket. Each call is one try: see `withRetries`. */
export class S3Client {
  readonly retryPolicy: RetryPolicy;
  readonly headers: S3Headers;
  private readonly settings: S3Settings;
  /** Those of the latest request. */
  private credentials: Credentials | undefined;

  constructor(
    private readonly bucket: string,
    conf: Configuration,
  ) {
    this.settings = s3Settings(bucket, conf);
    this.headers = this.settings.headers;
    this.retryPolicy = retryPolicyOf(conf);
  }

  /** Sends a request without waiting for its response. */
  begin(request: S3Request, mayChangeRegion = true): PendingResponse {
    const place = `${this.settings.endpoint} ${this.bucket}`;
    const region = regions.get(place) ?? this.settings.region;
    const response = new HttpExchange(this.signed(request, region), this.retryPolicy);
    return () => {
      const { status } = response.awaitResponse();
      if (status < 300 || status === 416) return response;
      const error = parse(response.text());
      const actual = response.header('x-amz-bucket-region') ?? (error && textOf(error, 'Region'));
      if (!mayChangeRegion || !actual || actual === region || !isRegion(actual)) {
        throw this.refusal(status, error, response.header('retry-after'));
      }
      regions.set(place, actual);
      return this.begin(request, false)();
    };
  }

  send(request: S3Request): HttpExchange {
    return this.begin(request)();
  }

  /** Sends a request whose response is XML. */
  ask(request: S3Request): XmlElement {
    return this.readXml(this.send(request));
  }

  /** S3 sends the status 200 before it has done a slow job, so the body may still be an error, or be cut short. */
  readXml(response: HttpExchange): XmlElement {
    const text = response.text();
    const root = parse(text);
    if (root?.name === 'Error') throw this.refusal(500, root);
    if (root && root.name !== 'html') return root;
    if (/^\s*<(!doctype )?html/i.test(text)) throw new HttpFailure('the endpoint does not answer as S3 does');
    throw new HttpFailure("the store's answer is not complete XML", { isTransient: true });
  }

  private signed({ method, key, query = {}, headers, body }: S3Request, region: string): HttpRequest {
    const { endpoint, usesFips, isPathStyle, identity, network } = this.settings;
    const domain = `amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
    const base = endpoint ?? new URL(`https://${usesFips ? 's3-fips' : 's3'}.${region}.${domain}`);
    const host = isPathStyle ? base.host : `${this.bucket}.${base.host}`;
    const names = [...(isPathStyle ? [this.bucket] : []), ...(key ? key.split('/') : [])];
    const parameters = Object.entries(defined(query)).map(([name, value]) => `${name}=${encode(value)}`);
    const path = `${base.pathname.replace(/\/$/, '')}/${names.map(encode).join('/')}${parameters.length > 0 ? '?' : ''}${parameters.join('&')}`;
    const length = method === 'PUT' || method === 'POST' ? String(body?.length ?? 0) : undefined;
    const request = {
      service: 's3',
      region,
      method,
      host,
      path,
      headers: defined({ ...this.headers.always, ...headers, 'content-length': length }),
      // Proxies rewrite this header.
      extraHeadersToIgnore: { 'accept-encoding': true },
    };
    this.credentials = identity.credentials();
    if (this.credentials) {
      // With the body's hash in the signature, the store refuses a body that was changed on its way.
      request.headers['X-Amz-Content-Sha256'] = digest('sha256', body ?? '').toString('hex');
      loadLibrary<typeof import('aws4')>('aws4').sign(request, this.credentials);
    }
    return { method, url: `${base.protocol}//${host}${request.path}`, headers: request.headers, body, network };
  }

  /** Only the code and the message are shown. The rest of an error may repeat the request, with its token. */
  private refusal(status: number, error: XmlElement | undefined, retryAfter?: string): HttpFailure {
    const { credentials } = this;
    const code = error && textOf(error, 'Code');
    if (code === 'NoSuchBucket') return new HttpFailure('there is no such bucket', { code: 'PATH_NOT_FOUND' });
    let reason = code ? `${code} (${textOf(error, 'Message') ?? `HTTP ${status}`})` : `HTTP ${status}`;
    const { accessKeyId, secretAccessKey, sessionToken } = credentials ?? {};
    for (const secret of [accessKeyId, secretAccessKey, sessionToken, ...Object.values(this.headers.content)]) {
      if (secret) reason = reason.replaceAll(secret, '*****');
    }
    const hint =
      status === 403 || status === 401 ? `${credentials ? '' : 'No keys were found. '}${KEYS_HINT}` : undefined;
    const message = `the store answered ${printable(reason.slice(0, 300))}`;
    return HttpFailure.refusal(TRANSIENT_CODES.test(code ?? '') ? 408 : status, message, { hint, retryAfter });
  }
}

function defined(values: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}

/** As the signature wants it, which leaves fewer characters alone than a URL may. */
function encode(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, char => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
}

function parse(text: string): XmlElement | undefined {
  try {
    return loadLibrary<typeof import('@rgrove/parse-xml')>('@rgrove/parse-xml').parseXml(text.trim()).root ?? undefined;
  } catch {
    return undefined;
  }
}

export function childrenNamed(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.filter((child): child is XmlElement => 'attributes' in child && child.name === name);
}

export function textOf(parent: XmlElement, name: string): string | undefined {
  return childrenNamed(parent, name)[0]?.text;
}

export function escapeXml(text: string): string {
  return text.replace(/[&<>\r\n]/g, char => `&#${char.charCodeAt(0)};`);
}
