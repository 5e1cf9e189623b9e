"""A review driven as the page drives it."""

from server.running import wait_for


class Reviewing:
    def __init__(self, client, id=None):
        self.client = client
        self.id = id or client.post("/api/reviews/new").json()["id"]
        self.path = f"/api/reviews/{self.id}"

    def post(self, path, **body):
        return self.client.post(f"{self.path}/{path}", json=body)

    def upload(self, name, data, to="sources", **query):
        data = data.encode() if isinstance(data, str) else data
        headers = {"Content-Type": "application/octet-stream"}
        return self.client.post(f"{self.path}/{to}", params={"name": name, **query}, content=data, headers=headers)

    def type(self, name, value):
        self.post(f"fields/{name}", value=value, was=self.view()["fields"][name]).raise_for_status()

    def view(self):
        return self.client.get(self.path).json()["review"]

    def status(self):
        return self.client.get(self.path).json()["status"]

    def settled(self):
        wait_for(lambda: not ((status := self.status())["is_checking"] or status["step"]))
        return self.view()

    def check(self, text=None, evidence=None):
        for name, value in (("typed", text), ("evidence", evidence)):
            if value is not None:
                self.type(name, value)
        self.post("check").raise_for_status()
        return self.settled()

    def sentence(self, words):
        (found,) = (own for own in self.view()["sentences"] if words in own["text"])
        return found

    def on(self, words, what, **body):
        """`seen` is the sentence as it now stands, unless it is given."""
        own = self.sentence(words)
        seen = {"seen": own["text"]} if what in ("decision", "text") else {}
        return self.post(f"sentences/{own['id']}/{what}", **seen | body)

    def detail(self, words, part=""):
        return self.client.get(f"{self.path}/sentences/{self.sentence(words)['id']}{part}").json()

    def export(self, format):
        return self.client.get(f"{self.path}/export/{format}").raise_for_status().content
