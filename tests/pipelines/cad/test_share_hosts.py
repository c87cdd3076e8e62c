import pytest

from cadscout.pipelines.cad.share_hosts import addresses_to_try, is_share, shared_folder


@pytest.mark.parametrize(
    ("link", "direct"),
    [
        ("www.dropbox.com/scl/fi/k3/a.zip?rlkey=p7&dl=0", "www.dropbox.com/scl/fi/k3/a.zip?rlkey=p7&dl=1"),
        ("www.dropbox.com/sh/k3/AAB", "www.dropbox.com/sh/k3/AAB?dl=1"),
        ("drive.google.com/file/d/1a-B/view?usp=sharing", "drive.google.com/uc?export=download&id=1a-B"),
        ("drive.google.com/open?id=1aB", "drive.google.com/uc?id=1aB&export=download"),
        ("drive.google.com/drive/u/0/folders/1aB", "drive.google.com/embeddedfolderview?id=1aB"),
        ("1drv.ms/u/s!Ab", "api.onedrive.com/v1.0/shares/u!aHR0cHM6Ly8xZHJ2Lm1zL3UvcyFBYg/root/content"),
        ("onedrive.live.com/redir?resid=A!1&authkey=k", "onedrive.live.com/download?resid=A!1&authkey=k"),
        ("m.sharepoint.com/:u:/g/Ea?e=1", "m.sharepoint.com/:u:/g/Ea?e=1&download=1"),
        ("m.app.box.com/s/k8m08", "m.app.box.com/shared/static/k8m08"),
        ("cloud.m.example/s/qTeRkWmb?path=%2F3D", "cloud.m.example/s/qTeRkWmb/download?path=%2F3D"),
        ("github.com/m/cad/blob/main/3d/a.stp", "raw.githubusercontent.com/m/cad/main/3d/a.stp"),
        ("github.com/m/cad/tree/main/3d", "codeload.github.com/m/cad/zip/main"),
    ],
)
def test_the_address_of_the_file_itself(link, direct):
    assert addresses_to_try(f"https://{link}")[0] == f"https://{direct}"


@pytest.mark.parametrize(
    "link", ["cdn.shopify.com/s/files/1/a.dwg", "github.com/m/cad/releases/download/v1/a.zip", "m.example/"]
)
def test_other_addresses_stay_as_they_are(link):
    assert (is_share(f"https://{link}"), addresses_to_try(f"https://{link}")) == (False, [f"https://{link}"])


def test_a_folder_of_a_repository():
    assert shared_folder("https://github.com/m/cad/tree/main/3d/Aero%20Chair") == "3d/Aero Chair/"
