import { unescape as percentDecode } from 'node:querystring';
import { SetupError } from '../../support/errors.js';

export interface Remote {
  /** Without credentials, so it is safe in an argument, a file or a message. */
  url: string;
  login?: { origin: string; username: string; password: string };
}

const WITH_SCHEME = /^([a-z][a-z0-9+.-]*):\/\/([^/]*)(.*)$/is;
const SCHEMES = ['https', 'http', 'ssh', 'git', 'file'];

/** Parts a git URL from its credentials. No error repeats the URL: `key` says where it stands. */
export function parseRemote(written: string, key: string): Remote {
  const url = written.trim();
  const invalid = (cause: string): SetupError => new SetupError(`${key} ${cause}.`);
  if (/^-|^[\w+.-]+::|\p{Cc}/u.test(url)) throw invalid('is not a git URL');
  const [, typedScheme, authority = '', path = ''] = WITH_SCHEME.exec(url) ?? [];
  if (!typedScheme) {
    if (/^[^/@:]*:[^/@]*@/.test(url)) throw invalid('holds a password but no scheme: begin it with https://');
    return { url };
  }
  const scheme = typedScheme.toLowerCase();
  if (!SCHEMES.includes(scheme)) throw invalid(`must use one of ${SCHEMES.join(', ')}`);
  if (scheme === 'file') return { url: `file://${authority}${path}` };
  if (path.includes('@')) throw invalid('has an @ after a /: write / in a password as %2F, and @ in a path as %40');

  const at = authority.lastIndexOf('@');
  const origin = `${scheme}://${authority.slice(at + 1)}`;
  if (at < 0) return { url: origin + path };
  const [user = '', ...rest] = authority.slice(0, at).split(':');
  if (!scheme.startsWith('http')) {
    if (rest.length > 0) throw invalid(`holds a password, which git cannot use over ${scheme}`);
    return { url: `${scheme}://${authority}${path}` };
  }
  const login = { origin, username: percentDecode(user), password: percentDecode(rest.join(':')) };
  if (/\p{Cc}/u.test(login.username + login.password)) throw invalid('has a control character in its credentials');
  return { url: origin + path, login };
}

/** A server may repeat what it was sent in its error. */
export function withoutSecrets(text: string, { login }: Remote): string {
  if (!login) return text;
  const { username, password } = login;
  // A token can stand in the place of the user's name. A short name, such as git, is part of too many words.
  const token = password && username.length < 8 ? '' : username;
  const secrets = [Buffer.from(`${username}:${password}`).toString('base64'), password, token]
    .filter(Boolean)
    .flatMap((secret) => [secret, encodeURIComponent(secret)])
    .sort((a, b) => b.length - a.length);
  return secrets.reduce((clean, secret) => clean.replaceAll(secret, '***'), text);
}
