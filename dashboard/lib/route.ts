import { useEffect, useState } from 'preact/hooks';
import { type Query, withQuery } from './api.js';

/** A view, as the URL's fragment names it: `#/goals/g1?cursor=…`. The paths themselves are the API's. */
export interface Route {
  /** `goals/g1`; empty for the overview. */
  path: string;
  query: Record<string, string>;
}

function currentRoute(): Route {
  const [path = '', ...search] = location.hash.slice(1).split('?');
  return {
    path: path.split('/').filter(Boolean).join('/'),
    query: Object.fromEntries(new URLSearchParams(search.join('?'))),
  };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}

export function linkTo(path: string, query?: Query): string {
  return `#/${withQuery(path, query)}`;
}
