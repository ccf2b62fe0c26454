import assert from 'node:assert/strict';
import { test } from 'node:test';
import { namesCredential } from './privatewords.js';

test('a credential is known by its label or its attribute', () => {
  const names = [
    'Card number',
    'cardNumber',
    'pay[cvv2]',
    'Security code *',
    '6-digit code',
    'Enter code',
    '2FA',
    'api_key',
    'PIN',
  ];
  assert.deepEqual(names.filter(namesCredential), names);
});

test('a field that is only about one is not', () => {
  const names = ['Name on credit card', 'Token name', 'Postal code', 'Project key', 'shipping', 'Secretary', '*'];
  assert.deepEqual(names.filter(namesCredential), []);
});
