/** About as long as it takes to see that the page has changed. */
export const HOLD_MS = 1500;

interface Place {
  button: Element;
  box: DOMRect;
}

function overlap(a: DOMRect, b: DOMRect): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

function isSamePlace(a: DOMRect, b?: DOMRect): boolean {
  return a.top === b?.top && a.left === b.left;
}

/**
 * A click was aimed at what stood there a moment ago. So an action that slides into another button's place takes no
 * click for a while. The keyboard needs no such guard: its focus stays with the record.
 */
export function guardAgainstMisclicks(root: HTMLElement): void {
  const vacated = new Set<Place>();
  const releases = new WeakMap<Element, number>();
  const measure = (): Map<Element, DOMRect> =>
    new Map([...root.querySelectorAll('button')].map((button) => [button, button.getBoundingClientRect()]));
  let boxes = measure();

  function vacate(place: Place): void {
    vacated.add(place);
    setTimeout(() => vacated.delete(place), HOLD_MS);
  }

  function hold(button: Element): void {
    clearTimeout(releases.get(button));
    button.setAttribute('data-held', '');
    const release = (): void => button.removeAttribute('data-held');
    releases.set(button, setTimeout(release, HOLD_MS));
  }

  function holdWhatSlid(): void {
    const before = boxes;
    boxes = measure();
    for (const [button, box] of before) {
      if (!isSamePlace(box, boxes.get(button))) vacate({ button, box });
    }
    for (const [button, box] of boxes) {
      if (!button.matches('.action') || isSamePlace(box, before.get(button))) continue;
      if ([...vacated].some((place) => place.button !== button && overlap(place.box, box))) hold(button);
    }
  }

  new MutationObserver(holdWhatSlid).observe(root, { childList: true, characterData: true, subtree: true });
  for (const type of ['scroll', 'resize']) {
    addEventListener(type, () => {
      boxes = measure();
    });
  }
}
