"""The API's reference in a real browser, where anything that the content policy blocks fails the test."""

from playwright.sync_api import expect


def test_it_lists_every_operation_and_sends_requests(page, web):
    page.goto("/docs")
    paths = web.get("/api/openapi.json").json()["paths"]
    expect(page.locator(".opblock")).to_have_count(sum(map(len, paths.values())), timeout=60_000)
    operation = page.locator(".opblock", has=page.locator('[data-path="/api/classify/description"]'))
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text('"label": "description"')
