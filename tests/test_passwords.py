from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadscout.passwords import split_password, without_password


@pytest.mark.parametrize(
    ("url", "bare", "password"),
    [
        ("postgresql://ann:p@ss/w?r#d@db:5432/c", "postgresql://ann@db:5432/c", "p@ss/w?r#d"),
        ("postgresql://ann@org:p@db/c", "postgresql://ann@org@db/c", "p"),
        ("postgresql://db:5432/c?user=ann@org", "postgresql://db:5432/c?user=ann@org", None),
        ("postgresql://db/c?password=p%26&sslmode=require", "postgresql://db/c?sslmode=require", "p&"),
        ("postgresql://ann@[::1]:5432/c", "postgresql://ann@[::1]:5432/c", None),
        ("redis://:p@host:6379/0", "redis://host:6379/0", "p"),
    ],
)
def test_split(url, bare, password):
    assert split_password(url) == (bare, password)


@given(st.text(min_size=1))
def test_any_encoded_password_comes_back(password):
    assert split_password(f"a://u:{quote(password, safe='')}@h:1/d") == ("a://u@h:1/d", password)


def test_other_secrets_are_hidden_and_paths_are_left_alone():
    assert (
        without_password("a://h/d?sslpassword=x&api_key=y&b=c") == "a://h/d?sslpassword=...&api_key=...&b=c"
    )
    assert without_password("a:b@c.db") == "a:b@c.db"
