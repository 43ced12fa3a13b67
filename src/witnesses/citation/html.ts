import { Tokenizer } from 'htmlparser2';

const UNSEEN_TAG = /^(script|style)$/i;
const BREAKING_TAG = /^(p|div|br|li|d[dt]|t[dh]|h[1-6]|pre|blockquote|section|title)$/i;

const ignore = (): void => {};

/** What a reader of the page sees. It only tokenizes: the library's parser takes quadratic time on deep nesting. */
export function visibleText(html: string): string {
  const parts: string[] = [];
  let unseen = false;
  const atTag = (tag: string, opens: boolean): void => {
    unseen = opens && UNSEEN_TAG.test(tag);
    if (BREAKING_TAG.test(tag)) parts.push(' ');
  };
  const tokenizer = new Tokenizer(
    {},
    {
      onopentagname: (start, end) => atTag(html.slice(start, end), true),
      onclosetag: (start, end) => atTag(html.slice(start, end), false),
      ontext: (start, end) => unseen || parts.push(html.slice(start, end)),
      ontextentity: (codePoint) => parts.push(String.fromCodePoint(codePoint)),
      onattribdata: ignore,
      onattribend: ignore,
      onattribentity: ignore,
      onattribname: ignore,
      oncdata: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onend: ignore,
      onopentagend: ignore,
      onprocessinginstruction: ignore,
      onselfclosingtag: ignore,
    },
  );
  tokenizer.write(html);
  tokenizer.end();
  return parts.join('');
}
