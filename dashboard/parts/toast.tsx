import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Notice } from '../lib/session.js';
import { Mark } from './badge.js';
import { Untrusted } from './text.js';

const SHOWN_MS = 8000;

/** How an action ended. A failure stays until it is dismissed. */
export function Toast({ notice, onClose }: { notice?: Notice; onClose(none: undefined): void }): VNode {
  useEffect(() => {
    if (!notice || notice.failed) return undefined;
    const timer = setTimeout(() => onClose(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [notice, onClose]);

  return (
    <div role="status">
      {notice && (
        <div class="toast card">
          <Mark tone={notice.failed ? 'bad' : 'good'} />
          <Untrusted text={notice.text} />
          <button type="button" class="link" onClick={() => onClose(undefined)}>
            Dismiss
          </button>
        </div>
      )}
    </div>
  );
}
