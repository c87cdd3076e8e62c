import pytest

from cadscout.crawler.frontier.scope import SiteScope
from cadscout.crawler.jobs import SiteJob, job_for, merge_jobs, read_sites
from cadscout.errors import InputError
from cadscout.pipelines.rules import SiteRules


def sites(tmp_path, text, encoding="utf-8"):
    (tmp_path / "sites").write_bytes(text.encode(encoding))
    return read_sites(tmp_path / "sites")


def test_a_list_with_comments(tmp_path):
    jobs = sites(tmp_path, "# chairs\r\n\r\nA.example;;\r\n;;\r\n http://b.example/de?x=1,2 \r\n")
    assert [(job.start_urls, job.bare) for job in jobs] == [
        (("https://a.example/",), True),
        (("http://b.example/de?x=1,2",), False),
    ]


def test_a_spreadsheet(tmp_path):
    text = (
        "Our makers;;;;;;\r\nWebsite;Brand;Language;Include;Exclude;Budget;Headers;Notes\r\n;;;;;;\r\n"
        'https://a.example;Müller;DE_ch;/de/ /fr/;/news;1.000;"Cookie: a=1; b=2\nX-Key: k";call first\r\n'
    )
    assert sites(tmp_path, text, "cp1252") == [
        SiteJob(
            start_urls=("https://a.example/",),
            brand="Müller",
            language="de-ch",
            include=("/de/", "/fr/"),
            exclude=("/news",),
            budget=1000,
            headers={"Cookie": "a=1; b=2", "X-Key": "k"},
            rules=SiteRules(),
        )
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "lists no site"),
        ("a.example\nchairs", "line 2: 'chairs' is not a valid address"),
        ("url,budget\na.example,many", "line 2: the budget 'many'"),
        ("url,language\na.example,German", "line 2: 'German' is not a language code"),
        ("url,headers\na.example,s3cret", "line 2: a header is not of the form 'Name: value'$"),
        ("url,exlude\na.example,/news", "no column 'exlude'; did you mean 'exclude'"),
        ("url,brand\n,Acme", "line 2: 'url' is missing"),
        ("url,brand\na.example,Acme\n,b.example", "line 3: 'url' is missing"),
        ("Acme,a.example,b.example", "line 1: it has several addresses; add a header row"),
        ("ulr,exclude\na.example,/news", "line 1: the header row has no column 'url'"),
    ],
)
def test_a_bad_row_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        sites(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("a.example,Acme\nhttps://b.example/de,Borg", "only its addresses are read"),
        ("https://a.example/,Acme\nhttps://b.example/de,Borg", "only its addresses are read"),
        ('"Acme, S.p.A";a.example;1.000\nS.p.A;b.example/de;info@b.example', "only its addresses are read"),
        ("https://a.example\tAcme\n# old\nb.example/de", "only its addresses are read"),
        (",a.example\n,b.example/de", "only its addresses are read"),
        ("Acme,a.example\nCiro,\nBorg,b.example/de", "line 2: it has no address, and is skipped"),
        ("Company,Website\nAcme,a.example\nCiro,\nBorg,b.example/de", "line 3: it has no address"),
    ],
)
def test_a_table_without_a_header_or_with_gaps(tmp_path, caplog, text, note):
    jobs = sites(tmp_path, text)
    assert [job.start_urls for job in jobs] == [("https://a.example/",), ("https://b.example/de",)]
    assert note in caplog.text


@pytest.mark.parametrize("address", ["https://a.example/chairs,12.html", "https://a.example/?in=b.example,c"])
def test_an_address_keeps_its_commas(tmp_path, address):
    assert sites(tmp_path, address)[0].start_urls == (address,)


@pytest.mark.parametrize("budget", ["2000", "2 000", "2,000.00", "2000.0", "2.000E+03"])
def test_a_budget_in_any_number_format(tmp_path, budget):
    assert sites(tmp_path, f"url;budget\na.example;{budget}")[0].budget == 2000


def test_one_job_a_site():
    (job,) = merge_jobs(
        [job_for("a.example/x"), job_for("www.a.example/y", budget=9), job_for("a.example/x")]
    )
    assert (job.start_urls, job.budget) == (("https://a.example/x", "https://www.a.example/y"), 9)
    with pytest.raises(InputError, match="listed twice with different values for 'brand'"):
        merge_jobs([job_for("a.example/x", brand="X"), job_for("a.example/x", brand="Y")])
    with pytest.raises(InputError, match="listed twice with different values for 'language'"):
        merge_jobs([job_for("a.example/x", language="de"), job_for("a.example/y", language="fr")])


def test_two_brands_share_one_crawl():
    (job,) = merge_jobs(
        job_for(f"a.example/{own}/", brand=own.upper(), include=[own], exclude=["news", other], budget=5)
        for own, other in ("xy", "yx")
    )
    assert job.brands == {"https://a.example/x/": "X", "https://a.example/y/": "Y"}
    assert (job.brand, job.include, job.exclude, job.budget) == (None, ("x", "y"), ("news",), 10)
    assert merge_jobs([job]) == [job]


@pytest.mark.parametrize(
    ("text", "brand"),
    [
        ("Company,Link\nAcme,a.example", None),
        ('Company,Address,Website\nAcme,"Main Street 1, Oslo",a.example', None),
        ("Site;Homepage;Manufacturer;Brand\nOslo;a.example;Acme Ltd;Acme", "Acme"),
        ("URL,Notes,Notes\na.example,Кресло,b", None),
        ("# Кресла\na.example", None),
        ('{"address": "Main Street 1", "website": "a.example", "maker": "Acme"}', "Acme"),
    ],
)
def test_other_columns_are_ignored(tmp_path, text, brand):
    assert sites(tmp_path, text, "cp1251") == [
        SiteJob(start_urls=("https://a.example/",), bare=True, brand=brand, rules=SiteRules())
    ]


@pytest.mark.parametrize(
    ("href", "inside"),
    [
        ("http://a.example/x", True),
        ("//downloads.a.example/x", True),
        ("//nota.example/x", False),
        ("//a.example.other.example/x", False),
        ("//a.example@other.example/x", False),
        ("//a.example:8443/x", False),
        ("/photo.jpg", False),
    ],
)
def test_what_belongs_to_a_site(href, inside):
    assert bool(SiteScope(job_for("www.a.example"), []).page_at("https://www.a.example/", href)) == inside


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("/News", "/de/news/1", True),
        ("/de/*/old$", "/de/a/b/old", True),
        ("/de/*/old$", "/de/a/older", False),
        ("?sort=", "/list?sort=1", True),
        ("?sort=", "/resort=1", False),
        ("/stühle/.*", "/st%C3%BChle/a", True),
    ],
)
def test_patterns(pattern, path, matches):
    assert (
        SiteScope(job_for("a.example", exclude=[pattern]), []).excludes(f"https://a.example{path}") == matches
    )
