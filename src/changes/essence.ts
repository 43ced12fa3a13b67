import { languageOf } from '../project/syntax/lexer/languages.js';
import { essenceOf, filledLines } from '../project/syntax/lexer/layout.js';
import { Literals, mask } from '../project/syntax/lexer/mask.js';
import { statementsOf } from '../project/syntax/lexer/statements.js';
import { textOf } from './edits.js';

class WholeLiterals extends Literals {
  private readonly hidden = new Map<string, string>();

  override hide(literal: string): string {
    const number = super.hide(literal);
    this.hidden.set(number, literal);
    return number;
  }

  restore(code: string): string {
    return code.replace(/"\d+"/g, (number) => JSON.stringify(this.hidden.get(number) ?? number));
  }
}

/** A file without its comments and idle blank space. Empty where it holds nothing else. */
export function essenceOfFile(path: string, bytes: Uint8Array): string {
  const text = textOf(bytes);
  const language = languageOf(path, text);
  if (!language) return text.includes('\0') ? Buffer.from(bytes).toString('latin1') : filledLines(text).join('\n');
  const literals = new WholeLiterals();
  const code = mask(text, language, literals);
  return literals.restore(essenceOf(code, language.isData ? [] : statementsOf(code, language), language)).trim();
}
