export function notification(type, data) {
  return {
    type,
    timestamp: '2030-01-31T09:00:00.000Z',
    data: { next_step: 'Close it when you have looked.', ...data },
  };
}

export function stall(type = 'lane.stalled', more = {}) {
  const figures = { streak: 3, first_cycle: 15, last_cycle: 17, unmoved: ['#12', '#14'] };
  return notification(type, { lane: 'worker-1', escalation: 'e1', ...figures, ...more });
}

export const { signal } = new AbortController();
