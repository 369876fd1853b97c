"""What a user does on the page."""

from playwright.sync_api import expect


def look_up(page, text):
    page.locator("#post").fill(text)
    with page.expect_response("**/search"):
        page.keyboard.press("Control+Enter")
    expect(page.locator(".answer")).to_be_visible()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def click(page, name):
    button(page, name).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


def clipboard(page):
    expect(page.locator("#toast")).to_contain_text("copied")
    return page.evaluate("navigator.clipboard.readText()")


def choose(page, name, content):
    content = content if isinstance(content, bytes) else content.encode()
    page.locator("[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})


def give(page, event, *, text="", name="", content=b""):
    """Paste or drop a text or a file, outside every field."""
    page.evaluate(
        """([type, text, name, bytes]) => {
          const data = new DataTransfer();
          if (text) data.setData("text/plain", text);
          if (name) data.items.add(new File([new Uint8Array(bytes)], name));
          const options = { bubbles: true, cancelable: true };
          options.dataTransfer = options.clipboardData = data;
          const event = new (type === "drop" ? DragEvent : ClipboardEvent)(type, options);
          document.querySelector("footer").dispatchEvent(event);
        }""",
        [event, text, name, list(content)],
    )


def download(page, name):
    with page.expect_download() as started:
        click(page, name)
    return started.value.path().read_bytes()
