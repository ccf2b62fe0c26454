import * as Ant from 'antd';
import { FRUITS, Labelled, OPTIONS, reported } from './shared.jsx';

const MANY = Array.from({ length: 500 }, (_, i) => ({ value: `Item ${i}`, label: `Item ${i}` }));
const antSelect =
  (p, init = null) =>
  () => {
    const [value, set] = reported(init);
    return (
      <Labelled>
        <Ant.Select id="x" style={{ width: 300 }} value={value} onChange={set} {...p} />
      </Labelled>
    );
  };

export default {
  'ant-select': antSelect({ options: OPTIONS }),
  'ant-virtual': antSelect({ options: MANY }),
  'ant-search': antSelect({ options: MANY, showSearch: true }),
  'ant-multi': antSelect({ options: OPTIONS, mode: 'multiple' }, ['Apple']),
  'ant-date'() {
    const [, set] = reported(null);
    return (
      <Labelled>
        <Ant.DatePicker id="x" onChange={(_, t) => set(t)} />
      </Labelled>
    );
  },
  'ant-cascader'() {
    const [, set] = reported(null);
    return (
      <Labelled>
        <Ant.Cascader
          id="x"
          onChange={set}
          options={[
            { value: 'fr', label: 'France', children: [{ value: 'paris', label: 'Paris' }] },
            { value: 'de', label: 'Germany', children: [{ value: 'berlin', label: 'Berlin' }] },
          ]}
        />
      </Labelled>
    );
  },
  'ant-number'() {
    const [value, set] = reported(1);
    return (
      <Labelled>
        <Ant.InputNumber id="x" min={0} max={100} value={value} onChange={set} />
      </Labelled>
    );
  },
  'ant-checkbox'() {
    const [value, set] = reported(false);
    return (
      <Ant.Checkbox checked={value} onChange={(e) => set(e.target.checked)}>
        Field
      </Ant.Checkbox>
    );
  },
  'ant-segmented'() {
    const [value, set] = reported('Apple');
    return <Ant.Radio.Group optionType="button" options={FRUITS} value={value} onChange={(e) => set(e.target.value)} />;
  },
  'ant-otp'() {
    const [, set] = reported('');
    return <Ant.Input.OTP onChange={set} />;
  },
  'ant-upload'() {
    const [, set] = reported(null);
    return (
      <Ant.Upload
        beforeUpload={(f) => {
          set(f.name);
          return false;
        }}
      >
        <Ant.Button>Field</Ant.Button>
      </Ant.Upload>
    );
  },
};
