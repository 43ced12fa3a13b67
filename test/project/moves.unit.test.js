import t from 'tap';
import { followMoves, movesBetween } from '#src/project/trees/moves.js';
import { layoutOf, read } from '../support/layout.js';

const SOURCE = 'the body of a module, which is the same in both places';

/** The source moves, and the head's test also expects 2 where the base's expects 1. */
for (const [name, [from, to], [oldPath, oldText], [newPath, newText], follows = true] of [
  [
    'an ES import',
    ['src/cart.ts', 'src/shop/basket.ts'],
    ['a.test.ts', "import { sum } from './src/cart.js';"],
    [null, "import { sum } from './src/shop/basket.js';"],
  ],
  [
    'a mock, by an alias',
    ['src/cart.ts', 'src/basket/index.ts'],
    ['a.test.ts', "vi.mock('@/cart');"],
    [null, "vi.mock('@/basket');"],
  ],
  [
    'a binding too',
    ['cart.js', 'basket.js'],
    ['a.test.js', "const cart = require('./cart');\ncart.sum('cart.js');"],
    [null, "const basket = require('./basket');\nbasket.sum('cart.js');"],
  ],
  [
    'a Python name',
    ['src/shop/cart.py', 'src/shop/basket.py'],
    ['test_a.py', 'from shop.cart import (\n  total,\n)'],
    [null, 'from shop.basket import (\n  total,\n)'],
  ],
  [
    'a Python module',
    ['cart.py', 'basket.py'],
    ['test_a.py', 'import cart\ncart.total()'],
    [null, 'import basket\nbasket.total()'],
  ],
  ['into a package', ['cart.py', 'shop/cart.py'], ['test_a.py', 'import cart'], [null, 'from shop import cart']],
  [
    'a Rust path',
    ['src/cart.rs', 'src/basket.rs'],
    ['tests/a.rs', 'use shop::cart::total;'],
    [null, 'use shop::basket::total;'],
  ],
  [
    'a Go package',
    ['cart/sum.go', 'basket/sum.go'],
    ['a_test.go', '\t"shop/cart"\ncart.Sum()'],
    [null, '\t"shop/basket"\nbasket.Sum()'],
  ],
  [
    'with its test',
    ['cart/sum.go', 'basket/sum.go'],
    ['cart/sum_test.go', 'package cart\nfunc TestSum of all'],
    ['basket/sum_test.go', 'package basket\nfunc TestSum of all'],
  ],
  [
    'a Java class',
    ['src/main/java/a/Cart.java', 'src/main/java/b/Cart.java'],
    ['src/test/java/c/CartTest.java', 'import a.Cart;'],
    [null, 'import b.Cart;'],
  ],
  [
    'not another name',
    ['cart.py', 'basket.py'],
    ['test_a.py', 'from cart import total'],
    [null, 'from basket import fake as total'],
    false,
  ],
]) {
  const base = layoutOf({ [from]: SOURCE, [oldPath]: `${oldText}\nexpect 1` });
  const head = layoutOf({ [to]: SOURCE, [newPath ?? oldPath]: `${newText}\nexpect 2` });
  const followed = await followMoves({ base, head, read }, await movesBetween({ base, head, read }), [oldPath]);
  t.equal(await read(followed.get(newPath ?? oldPath)), `${follows ? newText : oldText}\nexpect 1`, name);
  t.equal(followed.size, 2);
}

const [base, head] = [layoutOf({ 'a.js': SOURCE }), layoutOf({ 'b.js': 'something else altogether', 'a.py': SOURCE })];
t.same(await movesBetween({ base, head, read }), new Map(), 'an unlike file is no move');
