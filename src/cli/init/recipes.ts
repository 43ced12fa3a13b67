import { nodeRecipe } from './node.js';
import { type Project, REPORT, type Recipe } from './project.js';
import { pythonRecipe } from './python.js';

const BY_MANIFEST: [manifest: RegExp, recipe: Recipe][] = [
  [
    /^go\.mod$/,
    {
      runner: 'go test',
      tests: {
        setup: 'go mod download && go install gotest.tools/gotestsum@latest',
        setup_inputs: ['go.mod', 'go.sum'],
        command: `"$HOME/go/bin/gotestsum" --junitfile ${REPORT} ./...`,
        junit: REPORT,
      },
    },
  ],
];

/** Every runner that the project seems to use, the likeliest first. */
export async function findRecipes(project: Project): Promise<Recipe[]> {
  const [node, python] = await Promise.all([nodeRecipe(project), pythonRecipe(project)]);
  const others = BY_MANIFEST.filter(([manifest]) => project.matching(manifest).length > 0).map(([, recipe]) => recipe);
  // A few scripts under test/ do not make a project a Node one.
  const ranked = project.has('package.json') ? [node, ...others, python] : [...others, python, node];
  return ranked.filter((recipe) => recipe !== undefined);
}
