// A stand-in for WeChat Channels: a late shadow root, a slow upload, hidden twins of each button and a confirmation.
const { Posts, Table, Unrecognised } = JSON.parse(document.getElementById('state').textContent);
const later = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

await later(200);
const root = document.body.appendChild(document.createElement('wujie-app')).attachShadow({ mode: 'open' });
await later(200);

function editor() {
  const buttons = `<button class="weui-desktop-btn weui-desktop-btn_disabled">保存草稿</button>
    <button class="weui-desktop-btn weui-desktop-btn_primary weui-desktop-btn_disabled">发表</button>`;
  root.innerHTML = `<div class="upload"><input type="file" accept="image/*" hidden><input type="file" accept="video/mp4" hidden>上传</div>
    <div class="input-editor" contenteditable style="white-space: pre-wrap; min-height: 3em"></div>
    <input class="weui-desktop-form__input">
    <div hidden>${buttons.replaceAll(' weui-desktop-btn_disabled', '')}</div>
    <div id="actions" style="margin-top: 2000px">${buttons}</div>
    <div class="weui-desktop-dialog__wrp" hidden style="position: fixed; top: 40%">
      <button class="weui-desktop-btn weui-desktop-btn_primary">确定</button>
    </div>`;
  const post = {};
  const [draft, publish] = root.querySelector('#actions').children;
  const dialog = root.querySelector('.weui-desktop-dialog__wrp');
  const submit = async (Operation) => {
    await fetch('/api/post', { method: 'POST', body: JSON.stringify({ ...post, Operation }) });
    location.assign('/platform/post/list');
  };
  root.querySelector('.input-editor').oninput = ({ target }) => Object.assign(post, { Desc: target.innerText });
  root.querySelector('.weui-desktop-form__input').oninput = ({ target }) =>
    Object.assign(post, { Title: target.value });
  root.querySelector('[accept*=video]').onchange = async ({ target }) => {
    await later(500);
    post.Video = await target.files[0].text();
    for (const button of [draft, publish]) button.classList.remove('weui-desktop-btn_disabled');
  };
  draft.onclick = () => submit('draft');
  publish.onclick = () => Object.assign(dialog, { hidden: false });
  dialog.firstElementChild.onclick = () => submit('publish');
}

function manager() {
  root.innerHTML = `<nav>已发表 | 草稿</nav>${Table ? '<table></table>' : '<div class="list"></div>'}`;
  for (const { ID, Title, Desc, Label } of Posts ?? []) {
    const row = root.lastElementChild.appendChild(document.createElement(Table ? 'tr' : 'div'));
    row.innerHTML = Table ? '<td><a></a></td><td><i></i></td>' : '<div><a></a></div><div><i></i></div>';
    row.querySelector('a').textContent = `${Title} ${Desc}`;
    row.querySelector('i').textContent = Label;
    if (Table) row.querySelector('a').href = `/detail?from=list&exportId=${ID}`;
    else row.dataset.finderObjectId = ID;
  }
}

if (Unrecognised) root.innerHTML = '<p>新版</p>';
else if (location.pathname.endsWith('/create')) editor();
else manager();
