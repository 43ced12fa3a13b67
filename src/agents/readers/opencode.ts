import { totalCost } from '../../support/cost.js';
import { type Fields, fieldsOf, sumOf, textOf } from '../../validation/json.js';
import { apiFault, describeCall, dollarsIn, Reader, type TurnReport } from './reader.js';

const DENIED = /^The user (rejected permission|has specified a rule)/;
const REMEDY = `Allow that in OPENCODE_PERMISSION: '{"edit":"allow","bash":"allow"}' allows every edit and command.`;

export class OpencodeReader extends Reader {
  static recognises({ type, sessionID }: Fields): boolean {
    return typeof type === 'string' && typeof sessionID === 'string';
  }

  read(event: Fields): void {
    const { report, context } = this;
    const part = fieldsOf(event.part);
    if (event.type === 'text') this.say(textOf(part.text));
    else if (event.type === 'tool_use') {
      const { input, error } = fieldsOf(part.state);
      const call = describeCall(part.tool, input);
      const isDenied = DENIED.test(textOf(error));
      if (isDenied) this.denied.push({ tool: part.tool, input });
      context.show(isDenied ? `! refused: ${call}` : `> ${call}`);
    } else if (event.type === 'step_finish') {
      const { input, output, reasoning, cache } = fieldsOf(part.tokens);
      report.tokens = sumOf([report.tokens, input, output, reasoning, ...Object.values(fieldsOf(cache))]);
      report.dollars = totalCost([report, { dollars: dollarsIn(part.cost) }])?.dollars;
      report.fault = undefined;
    } else if (event.type === 'error') {
      const { name, data } = fieldsOf(event.error);
      const { message, statusCode } = fieldsOf(data);
      report.fault = apiFault(textOf(message ?? name), name === 'ProviderAuthError' ? 401 : statusCode);
      context.show(`! ${report.fault.message}`);
    }
  }

  end(): TurnReport {
    return { ...this.report, refused: this.refusal('opencode', REMEDY), mayCommit: this.mayCommit() };
  }
}
