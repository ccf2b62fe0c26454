# ruff: noqa: F821, B018
# mypy: disable-error-code="name-defined"
# The helpers and `config` are preloaded, and the last expression is the result's value.
text: str = config["text"] + "".join(f" #{tag}" for tag in config.get("tags", []))

fill_input("#name", config["name"])
fill_input("#text", text)
if config["publish"]:
    click('role=button[name="Sign"]')
    wait_for_text(f"Thank you, {config['name']}")

{"published": config["publish"], "entries": get_text("#entries")}
