import re
def says_something(text: str) -> bool:
    return bool(re.search(r"(?i)\b(?!download|zip|cad|dwg|dxf)[^\W\d]{3}|\d{4}", text))
