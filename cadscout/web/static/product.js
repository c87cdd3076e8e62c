// A thumbnail shows its picture in the large frame.

const thumbnails = document.querySelectorAll(".thumbnails a");
for (const thumbnail of thumbnails) {
  thumbnail.addEventListener("click", (event) => {
    event.preventDefault();
    document.getElementById("shown").replaceChildren(thumbnail.firstElementChild.cloneNode(true));
    for (const other of thumbnails) other.ariaCurrent = other === thumbnail;
  });
}
