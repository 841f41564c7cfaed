"""Names that the game has built in, separated by white space."""

# The documentation spells it Surprised, and real scripts Surprized.
ANIMATIONS = """
    Idle Walk Jump Fall ItemGet Angry Sad Upset Happy Surprised Flustered Hurt Death BattleIdle
    Sleep Fallen HurtFallen WeakBattleIdle KO PickAction WeakPickAction Woobly HurtWooble Chase
    Block SleepFallen AirTackle ItemWalk TossItem Sit FakeHurt Dig DigMove Surprized
"""

QUESTS = """
    None InnQuest ChuckQuest TheaterQuest ToyQuest LadybugQuest UndergroundBar CableCar
    SeedlingKing FalseMonarch MotherChomper Prologue Chapter1 Chapter2 Chapter3 Chapter4 Chapter5
    Chapter6 Crisbee Kut Fry Sandwyrm Butomo PeacockSpider Tanjerin ZaspDoll Leif LibraryantRed
    Madeleine1 Venus Bee PowerPlant CardGame CicadaBook Vivi MenderQuest Kali Isau Bomby
    Madeleine2 GenEri Mun BanditHunt ArtBee TermiteLunch Alex Mayor SeedlingHunt Layna Eetl Farmer
    RizSis Wizard Eremi MoleCricket Maki BadBook WaspTwins BlacksmithGuy WorkerTermite Beetle
    Rebecca Roach StratosDelilah
"""
