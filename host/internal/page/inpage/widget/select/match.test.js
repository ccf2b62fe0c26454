import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkTwins, pickOption, reportedValue } from './match.js';

const optionsOf = (list) => list.map((one) => ({ parts: [], ...(typeof one === 'string' ? { label: one } : one) }));

/** The option's value or label, or else what the error advises. */
function pick(wanted, list) {
  try {
    const option = pickOption('<select>', wanted, optionsOf(list));
    return option.value ?? option.label;
  } catch (error) {
    return `${error.code}: ${error.next}`;
  }
}

test('a whole label or value outranks a part', () => {
  assert.equal(pick('Grape', ['Grapefruit', 'Grape juice', 'Grape']), 'Grape');
  assert.equal(pick('us', ['US', 'us']), 'us');
  assert.equal(pick('de', ['De facto', { label: 'Germany', value: 'de' }]), 'de');
  assert.equal(pick('Germany', ['🇩🇪 Germany']), '🇩🇪 Germany');
  assert.equal(pick('Pen\u0303a', ['Pena', 'Peña']), 'Peña');
});

test('a main part or whole words will do', () => {
  assert.equal(pick('200', ['2000 - Rent', '200 - Sales']), '200 - Sales');
  assert.equal(pick('Norway', ['None', 'NO - Norway']), 'NO - Norway');
  assert.equal(pick('Ridge…', ['Ridgeway University']), 'Ridgeway University');
  assert.equal(pick('Bank', ['Bank fees', 'Bank loans']), 'not_found: pass one of "Bank fees", "Bank loans"');
});

test('a longer word, number or code is another option', () => {
  for (const [wanted, label] of [
    ['Grape', 'Grapefruit'],
    ['Bob Stone', 'Bob Stoner'],
    ['Bob Stone', 'Bob Stone-Smith'],
    ['Guinea', 'Guinea-Bissau'],
    ['INV-104', 'INV-1042'],
    ['INV-104', 'INV-104/B'],
    ['104', 'INV-104'],
    ['1', '1.5 kg'],
    ['C', 'C++'],
    ['active', 'Not active'],
  ])
    assert.equal(pick(wanted, [label]), `not_found: its options are "${label}"`);
});

test('a disabled option is not passed over for a longer one', () => {
  assert.equal(pick('Bob Stone', [{ label: 'Bob Stone', disabled: true }, 'Bob Stone Jr']), 'disabled: choose another');
});

test('options with one label are named by their group or their value', () => {
  const grouped = [
    { label: 'Other', group: 'Income', value: 'i' },
    { label: 'Other', group: 'Costs', value: 'c' },
  ];
  assert.equal(pick('Other', grouped), 'not_found: pass one of "Income / Other", "Costs / Other"');
  assert.equal(pick('Costs / Other', grouped), 'c');
  assert.equal(pick('c', grouped), 'c');
  const people = ['7', '9'].map((value) => ({ label: 'Ada King', value }));
  assert.equal(pick('Ada King', people), 'not_found: pass one of "7", "9"');
  assert.equal(pick('King', people), 'not_found: pass one of "7", "9"');
  assert.equal(pick('High', ['🔴 High', '🟢 High']), 'not_found: pass one of "🔴 High", "🟢 High"');
});

test('an option that is listed twice is one choice', () => {
  assert.equal(
    pick(
      'France',
      ['Popular', 'All'].map((group) => ({ label: 'France', group, value: 'fr' })),
    ),
    'fr',
  );
  const alike = optionsOf(['Ada', 'Ada']);
  assert.equal(checkTwins('<div>', 'Ada', alike[0], alike), 2);
});

test('the result says what a part or a near spelling matched', () => {
  const reported = (label, wanted) => reportedValue(optionsOf([label]), [wanted]);
  assert.equal(reported('200 - Sales', '200'), '200 - Sales');
  assert.equal(reported('Peña', 'Pena'), 'Peña');
  assert.equal(reported('Peña', 'peña'), undefined);
  assert.equal(reported({ label: 'Germany', value: 'de' }, 'de'), undefined);
});
