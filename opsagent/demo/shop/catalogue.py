"""What the shop sells, where and to whom. Everything is invented; numbers beside names are odds."""

from typing import NamedTuple


class Product(NamedTuple):
    name: str
    name_zh: str
    category: str
    price: int
    stock: int
    odds: int


PRODUCTS = [
    Product("Vacuum flask", "保温杯", "Kitchen", 89, 640, 20),
    Product("Electric kettle", "电热水壶", "Kitchen", 169, 310, 11),
    Product("Cast iron wok", "铸铁炒锅", "Kitchen", 259, 145, 7),
    Product("Chef's knife", "主厨刀", "Kitchen", 199, 188, 5),
    Product("Bamboo cutting board", "竹砧板", "Kitchen", 59, 420, 9),
    Product("Porcelain tea set", "白瓷茶具", "Kitchen", 329, 0, 3),
    Product("Rice cooker", "电饭煲", "Appliances", 459, 132, 7),
    Product("Air fryer", "空气炸锅", "Appliances", 399, 9, 13),
    Product("Espresso machine", "意式咖啡机", "Appliances", 1899, 41, 2),
    Product("Robot vacuum", "扫地机器人", "Appliances", 2400, 57, 2),
    Product("Air purifier", "空气净化器", "Appliances", 1299, 66, 2),
    Product("Humidifier", "加湿器", "Appliances", 149, 7, 10),
    Product("Latex pillow", "乳胶枕", "Bedroom", 179, 275, 9),
    Product("Cotton bedding set", "纯棉四件套", "Bedroom", 369, 198, 8),
    Product("Silk duvet", "蚕丝被", "Bedroom", 899, 73, 3),
    Product("Blackout curtains", "遮光窗帘", "Bedroom", 229, 120, 4),
    Product("Bath towel", "浴巾", "Bathroom", 49, 860, 16),
    Product("Electric toothbrush", "电动牙刷", "Bathroom", 219, 354, 9),
    Product("Hair dryer", "吹风机", "Bathroom", 299, 163, 6),
    Product("Desk lamp", "护眼台灯", "Living", 189, 231, 8),
    Product("Scented candle", "香薰蜡烛", "Living", 69, 11, 12),
    Product("Storage boxes", "收纳箱", "Living", 39, 930, 15),
    Product("Wool rug", "羊毛地毯", "Living", 759, 38, 2),
    Product("Folding chair", "折叠椅", "Outdoor", 129, 207, 6),
    Product("Camping tent", "露营帐篷", "Outdoor", 699, 52, 2),
    Product("Picnic mat", "野餐垫", "Outdoor", 79, 298, 5),
]

REGIONS = {
    "East China": 36,
    "South China": 21,
    "North China": 19,
    "West China": 11,
    "North America": 7,
    "Europe": 6,
}
CITIES = {
    "East China": ["Shanghai", "Shanghai", "Hangzhou", "Nanjing", "Suzhou"],
    "South China": ["Shenzhen", "Guangzhou", "Xiamen"],
    "North China": ["Beijing", "Beijing", "Tianjin", "Qingdao"],
    "West China": ["Chengdu", "Chongqing", "Kunming"],
    "North America": ["Los Angeles", "Seattle", "Denver", "New York", "Boston"],
    "Europe": ["London", "Manchester", "Edinburgh"],
}
AREA_CODES = [206, 212, 213, 303, 310, 323, 425, 617, 646, 718, 720, 818, 857, 917]
# The port through which parcels reach each overseas city.
PORTS = {
    **dict.fromkeys(["Los Angeles", "Seattle", "Denver"], "Los Angeles"),
    **dict.fromkeys(["New York", "Boston"], "New York"),
    **dict.fromkeys(CITIES["Europe"], "Felixstowe"),
}

CHANNELS = {"App": 30, "Tmall": 24, "WeChat": 19, "Website": 14, "Douyin": 13}
MARKETPLACES = {"Tmall", "Douyin"}  # they number their own orders, with 19 digits
CARRIERS = {"SF Express": "SF", "ZTO Express": "ZT", "JD Logistics": "JD"}
OVERSEAS_CARRIERS = {"Cainiao": "CN", "YunExpress": "YT"}
RETURN_REASONS = {"Changed mind": 5, "Damaged in transit": 3, "Not as described": 2, "Faulty": 2}
ORDERS_BY_HOUR = [3, 2, 1, 1, 1, 1, 2, 3, 5, 7, 9, 8, 8, 7, 7, 7, 6, 6, 7, 9, 12, 12, 10, 6]
SALE_DAYS = {(6, 18): 3.0, (11, 11): 4.5, (12, 12): 2.0}

SURNAMES = {
    "王": "wang", "李": "li", "张": "zhang", "刘": "liu", "陈": "chen", "杨": "yang",
    "黄": "huang", "赵": "zhao", "吴": "wu", "周": "zhou", "徐": "xu", "孙": "sun",
    "马": "ma", "朱": "zhu", "胡": "hu", "郭": "guo", "何": "he", "林": "lin",
}  # fmt: skip
GIVEN_NAMES = {
    "伟": "wei", "芳": "fang", "静": "jing", "磊": "lei", "婷": "ting", "敏": "min",
    "子涵": "zihan", "欣怡": "xinyi", "浩然": "haoran", "雨桐": "yutong", "建国": "jianguo",
    "晓燕": "xiaoyan", "俊杰": "junjie", "思远": "siyuan", "佳琪": "jiaqi", "志强": "zhiqiang",
    "丽娟": "lijuan", "明轩": "mingxuan", "梦瑶": "mengyao", "海涛": "haitao",
}  # fmt: skip
FIRST_NAMES = ["Olivia", "Liam", "Emma", "Noah", "Priya", "Mateo", "Chloe", "Omar", "Hannah"]
LAST_NAMES = ["Smith", "Garcia", "Patel", "Nguyen", "Miller", "Okafor", "Evans", "Kim", "Novak"]
