import js from '@eslint/js';
import globals from 'globals';

const consoles = '**/src/main/resources/static/**';
const client = 'libs/js/src/**';

export default [
  { ignores: ['**/target/', '.dev/', 'libs/js/types/'] },
  js.configs.recommended,
  {
    rules: {
      curly: 'error',
      eqeqeq: 'error',
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { ignores: [consoles, client], languageOptions: { globals: globals.nodeBuiltin } },
  { files: [`${client}/*.js`], languageOptions: { globals: globals['shared-node-browser'] } },
  {
    files: [`${consoles}/*.js`],
    languageOptions: { globals: globals.browser },
    rules: {
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({
          property,
          message: "Users' text must stay text. Build elements with h().",
        })),
      ],
    },
  },
];
