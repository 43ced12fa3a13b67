import type { Project } from '../../trees/project.js';
import { RUNNERS } from '../registry.js';
import { packageRecipe } from './node-package.js';
import type { Machine, Recipe } from './recipe.js';

/** Every runner that the project seems to use, the likeliest first. */
export async function findRecipes(project: Project, machine: Machine): Promise<Recipe[]> {
  const node = await packageRecipe(project, machine);
  const others: (Recipe | undefined)[] = [];
  for (const runner of RUNNERS) others.push(await runner.recipe?.(project, machine));
  // Many a project in another language has a few Python or JavaScript files among its tools.
  const isPython = (recipe?: Recipe): boolean => recipe?.runner === 'pytest';
  const byManifest = [...others.filter((recipe) => !isPython(recipe)), ...others.filter(isPython)];
  const ranked = project.has('package.json') && node?.tests ? [node, ...byManifest] : [...byManifest, node];
  return ranked.filter((recipe) => recipe !== undefined);
}
