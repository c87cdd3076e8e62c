"""Runs the spider without a Scrapy project, in this process or in several."""
