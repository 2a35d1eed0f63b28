"""The screen with several labels, as a person works it in a browser."""


class TypedScreen:
    """Words are hit by their place, since several layers of buttons lie there."""

    def __init__(self, page):
        self.page = page
        self.words = page.locator(".fc-layer").first.locator("label")
        self.tools = page.locator(".fc-tools label")

    def wait_for(self, word):
        self.words.filter(has_text=word).wait_for(state="attached")

    def tool(self, name):
        return self.tools.filter(has=self.page.get_by_text(name, exact=True))

    def point(self, index):
        box = self.words.nth(index).evaluate("word => word.getBoundingClientRect().toJSON()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, *indexes):
        for index in indexes:
            self.page.mouse.click(*self.point(index))

    def tap(self, *indexes):
        for index in indexes:
            self.page.touchscreen.tap(*self.point(index))

    def drag(self, first, *path):
        self.page.mouse.move(*self.point(first))
        self.page.mouse.down()
        for index in path:
            self.page.mouse.move(*self.point(index))
        self.page.mouse.up()

    def swipe(self, first, *path):
        finger = self.page.context.new_cdp_session(self.page)
        for kind, index in [("touchStart", first), *(("touchMove", index) for index in path)]:
            point = dict(zip("xy", self.point(index), strict=True))
            finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key, delay=30)

    def tags(self):
        """What is written below the words, by position."""
        shown = self.page.locator(".fc-spans label:has(:checked)").evaluate_all(
            """words => words.map(word => {
                const choice = word.closest(".lsf-choice");
                const tag = getComputedStyle(word, "::after").content;
                return [[...choice.parentNode.children].indexOf(choice), JSON.parse(tag)];
            })"""
        )
        return sorted(map(tuple, shown))
