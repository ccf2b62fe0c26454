import assert from 'node:assert/strict';
import { test } from 'node:test';
import { iconIn, purposeIn, stateIn } from './classnames.js';

test('a class names a state', () => {
  for (const name of ['active', 'is-active', 'isActive', 'tab--active', 'tab-active'])
    assert.equal(stateIn(name), 'active', name);
  for (const name of ['inactive', 'not-active', 'tab-not-selected', 'has-selected', 'text-disabled', 'folder-open'])
    assert.equal(stateIn(name), undefined, name);
});

test('a class names an icon', () => {
  assert.deepEqual(['fa-solid fa-trash', 'glyphicon-zoom-in', 'icon-button icon-lg', 'sofa-bed'].map(iconIn), [
    'trash',
    'zoom-in',
    undefined,
    undefined,
  ]);
});

test('a class says what a control does, or only how it looks', () => {
  assert.deepEqual(purposeIn('js-btn__mark-read'), ['mark', 'read']);
  for (const name of ['btn-primary', 'px-2', 'hover:underline', 'css-abc', 'is-open'])
    assert.deepEqual(purposeIn(name), [], name);
});
