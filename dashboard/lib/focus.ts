export function focusOn(element: HTMLElement): void {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** Its row, the rows beside that, its section and the view: the nearest first. */
function surroundingsOf(element: Element): HTMLElement[] {
  const row = element.closest('li');
  const places = [row, row?.nextElementSibling, row?.previousElementSibling];
  return [...places, element.closest('section'), element.closest('main')].filter(
    (place) => place instanceof HTMLElement,
  );
}

/** When the focused control goes, as most do once they have acted, the focus stays near where it was. */
export function keepFocusNearby(root: HTMLElement): void {
  let focused: Element | undefined;
  let surroundings: HTMLElement[] = [];
  root.addEventListener('focusin', ({ target }) => {
    focused = target as Element;
    surroundings = surroundingsOf(focused);
  });
  new MutationObserver(() => {
    if (!focused || focused.isConnected || document.activeElement !== document.body) return;
    const nearest = surroundings.find((place) => place.isConnected);
    if (nearest) focusOn(nearest);
  }).observe(root, { childList: true, subtree: true });
}
