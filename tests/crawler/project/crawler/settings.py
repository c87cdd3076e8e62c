SPIDER_MODULES = ["crawler.spiders"]
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
LOG_LEVEL = "INFO"
ITEM_PIPELINES = {"crawler.spiders.Count": 100}

ADDONS = {"cadscout.Addon": 500}
CADSCOUT_DELAY = 0
